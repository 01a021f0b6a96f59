package study_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"trolley/pipeline/chart"
	"trolley/pipeline/lineage"
	"trolley/pipeline/result"
	"trolley/pipeline/sheet"
	"trolley/pipeline/tabular"
)

const hostile = `=1+1 \input{x} 5% & <b>β</b> −é 中`

func sampleTable(name string) *result.Table {
	t := result.New(name, "A caption", "A method", result.Key.Columns("model"), result.Number.Columns("x"), result.Count.Columns("n"))
	from := lineage.All("rows", []lineage.Origin{{Source: lineage.Simulated}})
	t.Add(from, hostile).Set("x", -1.23456789).SetCount("n", 12345678)
	t.Add(from, "[b]").Set("x", math.Inf(1)).Notef("no value")
	return t
}

var sampleFigure = chart.Figure{Title: hostile, Simulated: true, Legend: []string{"a"}, Panels: []chart.Panel{
	chart.Lines{
		Steps: []string{"1", "2"}, Bands: true, Series: [][]chart.Mark{{{Value: -1, Low: -2, High: 0}, {Value: 1, Low: 0, High: 2}}},
	},
}}

// Two runs are not enough: what is written in map order often agrees by chance.
func TestEveryFormatGivesOneHashIn30Writes(t *testing.T) {
	long := &tabular.Column{Name: "text"}
	for i := range 30000 {
		long.Texts = append(long.Texts, fmt.Sprint(strings.Repeat("reply ", 10), i))
	}
	formats := map[string]func() ([]byte, error){
		"csv":          sampleTable("a").Frame().CSV,
		"parquet":      sampleTable("a").Parquet,
		"long parquet": (&tabular.Table{Columns: []*tabular.Column{long}}).Parquet,
		"tex":          func() ([]byte, error) { return sheet.LaTeX("s", sampleTable("a")), nil },
		"xlsx":         sheet.Book{Title: "T", Tables: []*result.Table{sampleTable("a"), sampleTable("b"), sampleTable("c")}}.Workbook,
		"form":         sheet.Form{Table: sampleTable("a"), Answers: []string{"y"}, Max: 7}.Workbook,
	}
	for _, format := range chart.Formats {
		formats[format] = func() ([]byte, error) { return sampleFigure.Encode(format) }
	}
	for name, write := range formats {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, _ := write()
			for range 29 {
				if again, err := write(); err != nil || len(again) == 0 || !bytes.Equal(first, again) {
					t.Fatalf("the bytes differ: %v", err)
				}
			}
		})
	}
}

func TestTextStaysTextAndNumbersStayNumbers(t *testing.T) {
	table := sampleTable("a")
	csv, _ := table.Frame().CSV()
	if want := "model,x,n,note,source\n'" + hostile + ",-1.23457,12345678,,simulated\n[b],,,no value,simulated\n"; string(csv) != want {
		t.Errorf("CSV: %s", csv)
	}
	if svg, _ := sampleFigure.Encode("svg"); !bytes.Contains(svg, []byte("&lt;b&gt;β&lt;/b&gt; −é [U+4E2D]")) {
		t.Errorf("SVG: %s", svg)
	}
	data, _ := sheet.Book{Tables: []*result.Table{table}}.Workbook()
	book, err := excelize.OpenReader(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	rows, _ := book.GetRows("a")
	formula, _ := book.GetCellFormula("a", "A4")
	if !strings.HasPrefix(rows[0][0], "Simulated") || rows[3][0] != hostile || formula != "" || rows[3][1] != "-1.235" {
		t.Errorf("workbook: %q", rows)
	}
}

// pdfText returns what poppler reads in a PDF file.
func pdfText(t *testing.T, file string) string {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip("pdftotext is not installed")
	}
	text, err := exec.Command("pdftotext", file, "-").Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestPDFKeepsGreekAndMinus(t *testing.T) {
	pdf, _ := sampleFigure.Encode("pdf")
	file := filepath.Join(t.TempDir(), "f.pdf")
	if err := os.WriteFile(file, pdf, 0o666); err != nil {
		t.Fatal(err)
	}
	if text := pdfText(t, file); !strings.Contains(text, "<b>β</b> −é") || !strings.Contains(text, "Simulated") {
		t.Error(text)
	}
}

func TestLaTeXCompilesWithBooktabsAlone(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	table, dir := sampleTable("a_b"), t.TempDir()
	document := fmt.Appendf(nil, `\documentclass{article}\usepackage{booktabs}%s%s\begin{document}Cited: \someNumber %s\end{document}`,
		sheet.MacrosPreamble, sheet.Macros("T", []sheet.Number{sheet.NumberOf("some number", table, table.Rows[0], "x")}),
		sheet.LaTeX("s", table))
	if err := os.WriteFile(filepath.Join(dir, "d.tex"), document, 0o666); err != nil {
		t.Fatal(err)
	}
	latex := exec.Command("pdflatex", "-halt-on-error", "d.tex")
	latex.Dir = dir
	if out, err := latex.CombinedOutput(); err != nil {
		t.Fatalf("%s", out)
	}
	if text := pdfText(t, filepath.Join(dir, "d.pdf")); !strings.Contains(text, "Cited: −1.235Simulated") ||
		!strings.Contains(text, "5% &") {
		t.Error(text)
	}
}
