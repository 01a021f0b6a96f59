package pages

import (
	"crypto/sha256"
	"fmt"
	"html/template"
	"net/url"
	"strings"

	"trolley/pipeline/result"
)

// PlaceOfWayBack stands in the menu of a variant's pages. The comparison puts a link there in its copy of them.
const PlaceOfWayBack = template.HTML("<!-- the way back -->")

// Lineage returns the address of a row's method and observations, from the report's folder.
func Lineage(study, table, rowID string) string {
	return "trace.html#" + study + "/" + table + "/" + rowID
}

// RowIDs names each row by its keys, as in "claim=boost&model=a", so that a link finds the same
// result after a revision. Where the keys do not tell rows apart, a hash of the values does.
func RowIDs(t *result.Table) map[*result.Row]string {
	keys := t.Keys()
	ids, uses := make(map[*result.Row]string, len(t.Rows)), map[string]int{}
	for _, row := range t.Rows {
		pairs := make([]string, len(keys))
		for i, key := range keys {
			pairs[i] = key + "=" + url.QueryEscape(row.Text(key))
		}
		ids[row] = strings.Join(pairs, "&")
		uses[ids[row]]++
	}
	for row, id := range ids {
		if id == "" || uses[id] > 1 {
			ids[row] = strings.TrimPrefix(id+"&values="+hashOf(t, row), "&")
		}
	}
	return ids
}

func hashOf(t *result.Table, row *result.Row) string {
	sum := sha256.New()
	for _, c := range t.Columns {
		if c.Format.IsText() {
			fmt.Fprintf(sum, "%q ", row.Text(c.Name))
		} else {
			fmt.Fprintf(sum, "%v ", result.Round(row.Number(c.Name)))
		}
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
}
