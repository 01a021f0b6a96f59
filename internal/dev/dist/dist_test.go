package main

import (
	"os"
	"strings"
	"testing"
)

func TestNoticesCoverWhatIsLinked(t *testing.T) {
	t.Chdir("../../..")
	text, err := target{"linux", "amd64"}.notices()
	if err != nil {
		t.Fatal(err)
	}
	home, _ := os.UserHomeDir()
	if !strings.Contains(text, "===== github.com/spf13/cobra v") || !strings.Contains(text, "Apache License") ||
		strings.Contains(text, "rapid v") || strings.Contains(text, home+"/go") {
		t.Errorf("%.2000s", text)
	}
}
