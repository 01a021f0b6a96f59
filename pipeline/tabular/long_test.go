package tabular

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

type (
	heldRow struct {
		N    int    `col:"n"`
		Text string `col:"text"`
	}
	longRow struct {
		N    int      `col:"n"`
		Text LongText `col:"text"`
	}
)

func textOf(row int) string { return strings.Repeat(fmt.Sprintf("=%d, \"é\"\n", row), row%3*1000) }

func TestLongTextsAreStoredAsStringsAreAndReadBackOffTheHeap(t *testing.T) {
	const rows = rowsAtOnce + 200 // and more than a row group's bytes
	held, long := make([]heldRow, rows), make([]longRow, rows)
	for i := range rows {
		held[i] = heldRow{i, textOf(i)}
		long[i] = longRow{i, Long(held[i].Text)}
	}
	want, _ := FromStructs(held).Parquet()
	got, err := FromStructs(long).Parquet()
	if err != nil || !bytes.Equal(got, want) {
		t.Fatal("the files differ:", err)
	}
	file := filepath.Join(t.TempDir(), "t.parquet")
	if err := os.WriteFile(file, got, 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	table, err := StreamParquet(f)
	if err != nil {
		t.Fatal(err)
	}
	long, errLong := ToStructs[longRow](table)
	held, errHeld := ToStructs[heldRow](table)
	if errLong != nil || errHeld != nil || len(long) != rows {
		t.Fatal(len(long), errLong, errHeld)
	}
	for i, row := range long {
		if row.N != i || row.Text.String() != held[i].Text || held[i].Text != textOf(i) {
			t.Fatalf("row %d differs", i)
		}
		if row.Text.held != "" && runtime.GOOS != "windows" {
			t.Fatalf("row %d is in memory", i)
		}
	}
}

func TestAScratchFileThatCannotBeMadeIsAnError(t *testing.T) {
	text := strings.Repeat("x", shortestLong)
	stored, err := FromStructs([]heldRow{{1, text}}).Parquet()
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "t.parquet")
	if err := os.WriteFile(file, stored, 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for _, variable := range []string{"TMPDIR", "TMP"} {
		t.Setenv(variable, file+"-missing")
	}
	spool.file = nil

	_, errWriting := FromStructs([]longRow{{1, Long(text)}}).Parquet()
	_, errReading := StreamParquet(f)
	for _, err := range []error{errWriting, errReading} {
		if err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
			t.Errorf("got %v, want an error that names TMPDIR", err)
		}
	}
}
