package sheet

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/result"
	"trolley/pipeline/tabular"
)

func open(t *testing.T, write func() ([]byte, error)) *excelize.File {
	t.Helper()
	data, err := write()
	if err != nil {
		t.Fatal(err)
	}
	book, err := excelize.OpenReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return book
}

func TestAFormValidatesOnlyCellsThatExist(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		rows    int
		answers []string
		want    []string
	}{
		{2, []string{"a", "b"}, []string{"B4:C5"}},
		{2, nil, nil},
		{0, []string{"a"}, nil},
	} {
		table := result.New("form", "A form", "", result.Key.Columns("item"))
		for i := range c.rows {
			table.Add(madeUp{}, i)
		}
		rules, _ := open(t, Form{Table: table, Answers: c.answers, Min: 1, Max: 7}.Workbook).GetDataValidations("form")
		var ranges []string
		for _, rule := range rules {
			ranges = append(ranges, rule.Sqref)
		}
		if !slices.Equal(ranges, c.want) {
			t.Errorf("%d rows and the answers %v give the ranges %v", c.rows, c.answers, ranges)
		}
	}
}

func TestNoFormatRepeatsAColumnsName(t *testing.T) {
	t.Parallel()
	table := result.New("t", "", "", result.Key.Columns("lineage"), result.Number.Columns("source", "source.1", "explain"))
	table.Add(madeUp{}, "a").Set("source", 12.5).Notef("why")
	const shared = "lineage,source,source.1,explain,note,source.2"

	if csv, _ := table.Frame().CSV(); string(csv) != shared+"\na,12.5,,,why,simulated\n" {
		t.Errorf("CSV: %s", csv)
	}
	rows, _ := open(t, Book{Study: "s", Tables: []*result.Table{table}}.Workbook).GetRows("t")
	if got := strings.Join(rows[headerRow-1], ","); got != shared+",explain.1" {
		t.Errorf("workbook: %s", got)
	}
	data, _ := table.Parquet()
	stored, err := tabular.ReadParquet(data)
	if err != nil || stored.Column("source.2").Cell(0) != "simulated" || stored.Column("lineage.1") == nil {
		t.Fatalf("Parquet: %+v, %v", stored, err)
	}
	if back, err := result.ReadParquet(data); err != nil || back.Rows[0].Number("source") != 12.5 || back.Rows[0].Note != "why" {
		t.Errorf("read back: %+v, %v", back, err)
	}
}
