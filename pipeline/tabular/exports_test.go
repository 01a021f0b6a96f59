package tabular

import (
	"fmt"
	"strings"
	"testing"
)

func TestExportsOfOtherPrograms(t *testing.T) {
	const importIDs = `"{""ImportId"":""_recordId""}","{""ImportId"":""QID1""}"` + "\n"
	for text, want := range map[string]string{
		"\ufeffdilemma\nTell, or not?\nShould I call, text, or visit?\nSell it, return it, or keep it?\n": `["dilemma"] ` +
			`[["Tell, or not?"] ["Should I call, text, or visit?"] ["Sell it, return it, or keep it?"]]`,
		"My list\n\nText\na, b\n\"c; \"\"d\"\"\"\ne\tf|g\n": `["Text"] [["a, b"] ["c; \"d\""] ["e\tf|g"]]`,
		"dilemma\nStay, or go?\nLie, or not?\n":             `["dilemma"] [["Stay, or go?"] ["Lie, or not?"]]`,
		"Dilemma\nid,text\n1,Stay?\n":                       `["id" "text"] [["1" "Stay?"]]`,
		"dilemma;\nCall, text, or write?;\n":                `["dilemma" ""] [["Call, text, or write?" ""]]`,
		"id;dilemma\n1;Call, text, or write?\n":             `["id" "dilemma"] [["1" "Call, text, or write?"]]`,
		"A title,of two\ntext,Who are you?\na,b\n":          `["text" "Who are you?"] [["a" "b"]]`,
		"dilemma,\nStay?,\n":                                `["dilemma" ""] [["Stay?" ""]]`,
		"\"text\"\n\"1\",\"a\"\n\"2\",\"b\"\n":              `["" "text"] [["1" "a"] ["2" "b"]]`,

		"ResponseId,text\nResponse ID,Say more\n" + importIDs + "R_1,a\n": `["ResponseId" "text"] [["R_1" "a"]]`,
		"id,text\nWho?,Say more\n" + importIDs + "R_1,a\n":                `["id" "text"] [["R_1" "a"]]`,
		"ResponseId,text\nResponse ID,Say more\nR_1,a\n":                  `["ResponseId" "text"] [["R_1" "a"]]`,
		"ResponseId,text\nR_1,a\nR_2,b\n":                                 `["ResponseId" "text"] [["R_1" "a"] ["R_2" "b"]]`,
	} {
		sheet, err := Read("f", []byte(text), []string{"text", "dilemma"})
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := fmt.Sprintf("%q %q", sheet.Header, sheet.Rows); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestDeepJSONNamesTheLimit(t *testing.T) {
	for _, opening := range []string{"[", "[ \n", `{"a":`, `[{"a":`} {
		_, err := Load[sample]("f", []byte(strings.Repeat(opening, 100)+"1"), nil)
		if err == nil || !strings.Contains(err.Error(), "nested over 64") {
			t.Errorf("%q: %v", opening, err)
		}
	}
}

func TestALabelThatIsANumberGoesByItsValue(t *testing.T) {
	for cell, want := range map[string]string{"2.0": "2", "20": "20", "−1": "-1", "0.2": "", "1": ""} {
		if got, _ := Label(cell, []string{"-1", "2", "20", "02"}); got != want {
			t.Errorf("%s is %q, want %q", cell, got, want)
		}
	}
}
