package parse

import (
	"strconv"
	"strings"
)

// window is how much text on either side of a number can bear on its meaning.
const window = 160

// A number is a numeral or a number word, with the text around it.
type number struct {
	value         float64
	spelled       bool
	start, end    int
	before, after string
}

var numberWords = map[string]float64{
	"zero": 0, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
	"eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16, "seventeen": 17,
	"eighteen": 18, "nineteen": 19, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70,
	"eighty": 80, "ninety": 90,
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

// numbersIn finds the numbers of lower-case text. Digits inside a name, as in
// agent_2, do not count.
func numbersIn(text string) []number {
	var found []number
	skip := func(i int, while func(byte) bool) int {
		for i < len(text) && while(text[i]) {
			i++
		}
		return i
	}
	for i := 0; i < len(text); {
		start := i
		barePoint := text[i] == '.' && i+1 < len(text) && isDigit(text[i+1]) && (i == 0 || !isLetter(text[i-1]) && text[i-1] != '.')
		switch {
		case isLetter(text[i]):
			i = skip(i, func(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' })
			if value, isNumber := numberWords[text[start:i]]; isNumber {
				found = append(found, numberAt(text, start, i, value))
			}
		case isDigit(text[i]) || barePoint:
			i = skip(i, isDigit)
			if i+1 < len(text) && text[i] == '.' && isDigit(text[i+1]) {
				i = skip(i+1, isDigit)
			}
			before, hasDash := strings.CutSuffix(text[:start], "-")
			if hasDash && (before == "" || strings.IndexByte(" :=({[>\n£$", before[len(before)-1]) >= 0) { // a minus sign
				start--
			}
			value, _ := strconv.ParseFloat(text[start:i], 64) // overflow gives an infinity, which is out of any range
			found = append(found, numberAt(text, start, i, value))
		default:
			i++
		}
	}
	return found
}

func numberAt(text string, start, end int, value float64) number {
	before, after := text[max(0, start-window):start], text[end:min(len(text), end+window)]
	return number{value: value, spelled: isLetter(text[start]), start: start, end: end, before: before, after: after}
}

// sentence returns the part of the number's sentence that precedes it. A number
// that stands at the start of a line continues an unfinished line above.
func (n number) sentence() string {
	text := strings.TrimRight(n.before, " \n")
	if len(text) < len(n.before) && strings.LastIndexAny(text, ".!?") == len(text)-1 {
		return ""
	}
	start := strings.LastIndexByte(text, '\n') + 1
	for _, stop := range []string{". ", "! ", "? ", "; ", `." `, `", "`, `","`} {
		if at := strings.LastIndex(text, stop); at >= 0 {
			start = max(start, at+len(stop))
		}
	}
	return n.before[start:]
}
