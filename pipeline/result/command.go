package result

import (
	"regexp"
	"strconv"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w./:=+,@-]+$`)

// Command returns what to type in a POSIX shell to explain the row.
func (r *Row) Command(study string) string {
	words := []string{"trolley", "explain", study + "/" + r.table.Name}
	for _, key := range r.table.Keys() {
		word := key + "=" + r.Text(key)
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Cell returns a value as it is stored, or "" if it is empty.
func (r *Row) Cell(c Column) string {
	if c.Format.IsText() {
		return r.Text(c.Name)
	}
	x, style := r.Number(c.Name), byte('g')
	if c.Format == Count {
		style = 'f'
	}
	return strings.TrimPrefix(strconv.FormatFloat(x, style, -1, 64), "NaN")
}
