package retrieve

import (
	"regexp"
	"slices"
	"strings"
)

var blankLine = regexp.MustCompile(`\n[ \t\r]*\n|\f`)

// Chunks cuts a text into pieces of at most size characters. A piece ends with a
// paragraph, unless the paragraph is too long for one piece. Each piece repeats
// whole words from the end of the one before: up to overlap characters, or fewer
// if its first paragraph needs the room. Overlap must be under half of size.
func Chunks(text string, size, overlap int) []string {
	var chunks []string
	var current []rune
	// end closes the current piece, and starts the next with at most room characters of it.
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
			current = append(current, rest[:cut]...)
			rest = rest[cut:]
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

// wordEnd returns where to cut a text that is longer than limit: before the last
// space that fits. Some scripts have no spaces, and are cut at the limit.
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
