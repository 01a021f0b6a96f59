package internal

import (
	"io/fs"
	"os"
	"testing"
)

// A folder that was not embedded could change, and leave the outputs up to date.
func TestTheSourceHasEveryFolderOfTheProgram(t *testing.T) {
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		_, err := fs.Stat(Source, entry.Name())
		if embedded := err == nil; entry.IsDir() && embedded == (entry.Name() == "dev") {
			t.Errorf("%s: embedded is %v", entry.Name(), embedded)
		}
	}
}
