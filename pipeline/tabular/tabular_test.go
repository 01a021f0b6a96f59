package tabular

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

type sample struct {
	Name  string  `col:"name,key"`
	Phase string  `col:"the_phase,oneof=final|first-round"`
	Score float64 `col:"score,blank,max=7"`
}

const clean = "name,the_phase,score\nZoë,final,3.5\nnull,first-round,\n"

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	want, _ := Load[sample]("f", []byte(clean), nil)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	windows, _ := charmap.Windows1252.NewEncoder().String(strings.ReplaceAll(clean, "\n", "\r\n"))
	parquet, _ := FromStructs(want).Parquet()
	book := excelize.NewFile()
	_, _ = book.NewSheet("data")
	for i, row := range [][]any{{"A title"}, {"name", "the_phase", "score"}, {"Zoë", "final", 3.5}, {}, {"null", "first-round"}} {
		_ = book.SetSheetRow("data", fmt.Sprint("A", i+1), &row)
	}
	xlsx, _ := book.WriteToBuffer()
	for name, text := range map[string]string{
		"UTF-16": utf16, "Windows-1252": windows, "Parquet": string(parquet), "xlsx": xlsx.String(),
		"semicolons":   "\ufeffsep=;\nScores, by name;;\n;;\n Name ;The Phase;SCORE;\nZoë; Final ;3,5;\n;;\nnull;First round;NA;\n",
		"R write.csv":  `"","name","the_phase","score"` + "\n" + `"1","Zoë","final",3.5` + "\n" + `"2","null","first-round",NA`,
		"R table":      "name\tthe_phase\tscore\n1\tZoë\tfinal\t3.5\n2\tnull\tfirst-round\tNA\n",
		"JSON":         `[{"name": "Zoë", "the_phase": "final", "score": 3.5}, {"name": "null", "the_phase": "first-round", "score": null}]`,
		"Python's NaN": `{"Name": "Zoë", "the_phase": "final", "score": 3.5, "x": -Infinity}` + "\n" + `{"name": "null", "the_phase": "first-round", "SCORE": NaN}`,
		"wrapped JSON": `{"name": "my run", "version": 2, "rows": [{"name": "Zoë", "the_phase": "final", "score": 3.5}, {"name": "null", "the_phase": "first-round"}]}`,
		"pandas":       `{"name": {"7": "Zoë", "10": "null"}, "the_phase": {"10": "first-round", "7": "final"}, "score": {"7": 3.5, "10": null}}`,
		"pandas split": `{"columns": ["name", "the_phase", "score"], "index": [0, 1], "data": [["Zoë", "final", 3.5], ["null", "first-round", null]]}`,
		"JSON columns": `{"name": ["Zoë", "null"], "the_phase": ["final", "first-round"], "score": [3.5, "NA"]}`,
		"JSON Lines":   `{"name": "Zoë", "the_phase": "final", "score": "3.5"}` + "\n\n" + `{"name": "null", "the_phase": "first-round"}`,
	} {
		if got, err := Load[sample]("f", []byte(text), nil); err != nil || fmt.Sprint(got) != "[{Zoë final 3.5} {null first-round NaN}]" {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestMistakesNameTheirRow(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "f: the file is empty",
		"name,score\na,1\n":            "f: no column named the_phase",
		"name,the_phase,score,score\n": `f: two columns are named "score"`,
		clean + "b,final,3,5\n":        "f:4: this row has 4 cells",
		clean + "b,final\n":            "f:4: this row has 2 cells",
		clean + "\"b,final,1\nc,final": "f:4: a quoted cell does not end",
		clean + "Zoë,final,1\n":        "f:4: this row repeats f:2 (name=Zoë)",
		clean + "b,last,1\n":           `f:4: column the_phase: "last" is unknown`,
		clean + "b,final,8\n":          "f:4: column score: 8 is above the maximum",
		clean + "b,final,Inf\n":        `f:4: column score: "Inf" is not a number`,
		clean + "b,final,\"1,234\"\n":  `f:4: column score: "1,234" could be a decimal or a thousand`,
		"Name,NAME,the_phase,score\n":  `f: both "Name" and "NAME" could be the column name`,
		clean + "5\" disk,final,1\n\"b,final,1\nc\",x,final,1\n\"d,final,1\n": "f:7: a quoted cell does not end",
		"\x1f\x8b\x08":                             "f: this file is compressed with gzip",
		"```json\n[{\"name\": 1}]\n```":            "f: a comment or a code fence",
		"\n{\"name\": 1, \"name\": 2}":             `f:2: the record that starts here gives "name" twice`,
		`{"name": ["a"], "score": [1, 2]}`:         `f: the column "score" has 2 values, and those before it 1`,
		`{"a": [{"name": 1}], "b": [{"name": 1}]}`: `f: both "a" and "b" could be the table`,
		"[\n{\"name\": 1},\n{\"name\"":             "f:3: the record that starts here is not a valid JSON object",
	} {
		if _, err := Load[sample]("f", []byte(text), nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestNamesThatLookAlikeAreOneOrAreNoted(t *testing.T) {
	if _, err := Load[sample]("f", []byte(clean+"Zoe\u0308,final,1\n"), nil); err == nil || !strings.Contains(err.Error(), "repeats f:2") {
		t.Errorf("a decomposed accent makes another name: %v", err)
	}
	sheet, _ := Read("f", []byte(clean+"1.1,final,1\n1.10,final,1\nZOË.,final,1\n"), nil)
	if _, err := Decode[sample]([]*Sheet{sheet}, nil, nil); err != nil || len(sheet.Notes) != 1 ||
		!strings.HasPrefix(sheet.Notes[0], `f:6: column name: "ZOË." and "Zoë"`) {
		t.Errorf("%q, %v", sheet.Notes, err)
	}
}

func TestExportedTextIsNoFormulaAndComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows := []sample{{rapid.StringMatching(`[-=+@'a"][-=+@'a",; \n]{0,5}z`).Draw(t, "name"), "final", -1}}
		data, _ := FromStructs(rows).CSV()
		if cell := strings.TrimLeft(strings.SplitN(string(data), "\n", 2)[1], `"`); rows[0].Name[0] != '"' &&
			strings.ContainsAny(cell[:1], "=+-@") {
			t.Fatalf("a formula: %s", data)
		}
		if got, err := Load[sample]("f", data, nil); err != nil || !slices.Equal(got, rows) {
			t.Fatalf("%s came back as %v, %v", data, got, err)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(clean))
	f.Add([]byte(`[{"name": "a"}, {"score": [1]}]`))
	f.Add([]byte(`{"name": {"0": NaN}, "score": [-Infinity]}`))
	f.Add([]byte(`{"columns": ["name"], "data": [[1]], "rows": [{"a": "\""}]}`))
	f.Add([]byte("sep=;\nname;the_phase;score\n5\" a;final;\"1,5\"\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		sheet, err := Read("f", data, []string{"name", "score"})
		if err == nil && (len(sheet.Lines) != len(sheet.Rows) ||
			slices.ContainsFunc(sheet.Rows, func(row []string) bool { return len(row) != len(sheet.Header) })) {
			t.Errorf("ragged: %+v", sheet)
		}
		if rows, err := Load[sample]("f", data, nil); err == nil && slices.ContainsFunc(rows, func(s sample) bool { return s.Score > 7 || s.Name == "" }) {
			t.Errorf("accepted: %+v", rows)
		}
	})
}
