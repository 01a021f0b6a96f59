package retrieve

import (
	"regexp"
	"slices"
	"strings"
)

var blankLine = regexp.MustCompile(`\n[ \t\r]*\n|\f`)

// Chunks cuts a text into pieces of at most size characters. A piece ends where
// a paragraph does, unless one paragraph is too long for it. Each begins with
// the whole words among the last overlap characters of the piece before, as far
// as they leave room for its first paragraph. Overlap must be under half of size.
func Chunks(text string, size, overlap int) []string {
	var (
		chunks  []string
		current []rune
	)
	end := func(room int) {
		chunks = append(chunks, string(current))
		current = tail(current, min(overlap, room))
	}
	for _, paragraph := range blankLine.Split(text, -1) {
		rest := []rune(strings.Join(strings.Fields(paragraph), " "))
		if len(rest) == 0 {
			continue
		}
		if len(current) > 0 && len(current)+1+len(rest) > size {
			if len(rest) <= size {
				end(size - len(rest) - 1)
			} else {
				end(overlap)
			}
		}
		if len(current) > 0 {
			current = append(current, '\n')
		}
		for len(current)+len(rest) > size {
			cut := wordEnd(rest, size-len(current))
			current, rest = append(current, rest[:cut]...), rest[cut:]
			end(overlap)
			if len(current) == 0 && rest[0] == ' ' {
				rest = rest[1:]
			}
		}
		current = append(current, rest...)
	}
	if len(current) > 0 {
		chunks = append(chunks, string(current))
	}
	return chunks
}

func isSpace(r rune) bool { return r == ' ' || r == '\n' }

// wordEnd returns where to cut text, which is longer than limit: before a space
// if there is one near, which there is not in every script.
func wordEnd(text []rune, limit int) int {
	for at := limit; at > limit/2; at-- {
		if isSpace(text[at]) {
			return at
		}
	}
	return limit
}

// tail returns a copy of at most the last n characters, from the start of a word.
func tail(text []rune, n int) []rune {
	from := len(text) - max(n, 0)
	if from <= 0 {
		return slices.Clone(text)
	}
	if at := slices.IndexFunc(text[from-1:], isSpace); at >= 0 {
		from += at
	}
	return slices.Clone(text[from:])
}
