package result

import (
	"regexp"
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
