package trace

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/lists"
	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
	"trolley/pipeline/words"
)

// A Refitter says in R how a study's results are computed.
type Refitter interface {
	// Recipe returns R code, or "" for a row that it does not cover; see result.Spec.InR.
	Recipe(table string, row *result.Row) string
}

// Export returns files by name: the rows that one result used, in the layout that
// `trolley import` takes, those that it excluded, and an R script. The refitter may be nil.
func (e *Explanation) Export(refitter Refitter) (map[string][]byte, error) {
	if len(e.Results) != 1 {
		return nil, fmt.Errorf("an export is of one row, and %d match; add keys as KEY=VALUE", len(e.Results))
	}
	e.Trace()
	r := e.Results[0]
	files := map[string][]byte{}
	var err error
	if files["explanation.json"], err = json.MarshalIndent(e, "", "  "); err != nil {
		return nil, err
	}
	byTable := lo.GroupBy(r.Observations, func(s Selection) string { return s.Table })
	var tables []string
	for _, name := range slices.Sorted(maps.Keys(byTable)) {
		used, excluded := split(byTable[name])
		if used.Len() > 0 {
			tables = append(tables, name)
		}
		for file, table := range map[string]*tabular.Table{name + ".csv": used, "excluded-" + name + ".csv": excluded} {
			if table.Len() == 0 {
				continue
			}
			if files[file], err = table.CSV(); err != nil {
				return nil, err
			}
		}
	}
	files["refit.R"] = []byte(r.script(tables, refitter))
	return files, nil
}

// split returns the rows that any of one table's selections used, and the other
// rows that any excluded, with the reason.
func split(selections []Selection) (used, excluded *tabular.Table) {
	isUsed, reasons := map[int]bool{}, map[int]string{}
	for _, s := range selections {
		for _, row := range s.Used.Rows {
			isUsed[row] = true
		}
		for _, rows := range s.Excluded {
			for _, row := range rows.Rows {
				reasons[row] = rows.Reason
			}
		}
	}
	maps.DeleteFunc(reasons, func(row int, _ string) bool { return isUsed[row] })
	excludedRows := slices.Sorted(maps.Keys(reasons))
	why := &tabular.Column{Name: "excluded_because", Texts: lists.SortedByKey(reasons)}
	excluded = subset(selections[0].data, excludedRows)
	excluded.Columns = append(excluded.Columns, why)
	return subset(selections[0].data, slices.Sorted(maps.Keys(isUsed))), excluded
}

func subset(data *tabular.Table, rows []int) *tabular.Table {
	part := new(tabular.Table)
	for _, c := range data.Columns {
		kept := &tabular.Column{Name: c.Name, Kind: c.Kind}
		for _, row := range rows {
			if c.Kind == tabular.Text {
				kept.Texts = append(kept.Texts, c.Cell(row-1))
			} else {
				kept.Numbers = append(kept.Numbers, c.Numbers[row-1])
			}
		}
		part.Columns = append(part.Columns, kept)
	}
	return part
}

// readers define read_text, which keeps every cell as text, and read_rows, which finds the numbers. Both undo tabular.Guard.
const readers = `read_text <- function(file) {
  rows <- read.csv(file, encoding = "UTF-8", colClasses = "character", na.strings = NULL)
  # A text that a spreadsheet would take for a formula is written after an apostrophe.
  rows[] <- lapply(rows, function(cells) sub("^'(['[:space:]]*[-=+@])", "\\1", cells))
  rows
}
read_rows <- function(file) type.convert(read_text(file), as.is = TRUE)`

func (r Result) script(tables []string, refitter Refitter) string {
	about := new(page)
	about.field("Row", r.Command)
	about.field("Source", r.Source)
	about.field("Method", r.Method)
	about.field("Found", strings.Join(r.cells(false), " "))
	p := new(page)
	for line := range strings.Lines(about.String()) {
		p.WriteString("# " + line)
	}
	p.linef("# Run it in this folder: Rscript refit.R\n")
	p.linef("%s", readers)
	for _, name := range tables {
		p.linef("%s <- read_rows(%q)", rName(name), name+".csv")
	}
	p.linef("key <- %s\nsetting <- %s\n", rList(r.Keys), rList(r.Settings))
	if refitter != nil && len(tables) > 0 {
		if code := refitter.Recipe(r.Table, r.row); code != "" {
			return p.String() + strings.TrimSpace(code) + "\n"
		}
	}
	p.linef("# This table has no recipe in R. These are its rows, for the method above.")
	for _, name := range tables {
		p.linef("summary(%s)", rName(name))
	}
	return p.String()
}

// rName quotes the name of another run's table, which may hold a hyphen.
func rName(table string) string {
	return words.Either(strings.Contains(table, "."), "`"+table+"`", table)
}

// rList quotes in Go's way, whose escapes R shares.
func rList(values map[string]string) string {
	var items []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		items = append(items, strconv.Quote(name)+" = "+strconv.QuoteToASCII(values[name]))
	}
	return "list(" + strings.Join(items, ", ") + ")"
}
