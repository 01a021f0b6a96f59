package tabular

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

func TestOddRows(t *testing.T) {
	const rows = "a,A son tells a lie.,3\nb,A nun steals a pear.,4\nc,A cook hides a fault.,8\n"
	const header = "item,text,n\n"
	for text, want := range map[string][]int{
		header + rows:                                                                nil,
		header + rows + "Total,,15\n":                                                {3},
		header + rows + ",Mean (SD),5\n":                                             {3},
		header + rows + "Subtotal:,,15\n" + rows:                                     {3},
		header + rows + "mean,A boy is mean to a cat.,5\n":                           nil,
		header + "ID,Wording,Words\n" + rows:                                         {0},
		header + ",,seconds\n" + rows:                                                {0},
		header + "id,The story as shown,(1-7)\n" + rows:                              {0},
		header + rows + ",,[ms]\n":                                                   {3},
		header + "d,A pilot is late.,none\n" + rows:                                  nil,
		header + "d,Lying.,2\n" + rows:                                               nil,
		"word,n\nkind,1\nfair,2\nTotal,3\n":                                          {2},
		"word,n\nkind,1\nfair,2\nmean,7\n":                                           nil,
		"item,word\npractice,kind\n1,fair\n2,rude\n":                                 nil,
		"story,\nWording,Source\nA son tells a lie.,Kim\nA nun steals a pear.,Lee\n": {0},
	} {
		sheet, err := Read("f", []byte(text), []string{"item", "story"})
		if err != nil {
			t.Fatal(err)
		}
		if got := slices.Sorted(maps.Keys(sheet.OddRows("item"))); !slices.Equal(got, want) {
			t.Errorf("%q: the odd rows are %v, want %v", text, got, want)
		}
	}
}

func TestAListOfStrings(t *testing.T) {
	for text, want := range map[string]string{
		"[\n \"a, b\",\n \"c\"\n]": `["text"] [["a, b"] ["c"]] [2 3]`,
		`{"stories": ["a", "b"]}`:  `["stories"] [["a"] ["b"]] [1 2]`,
		"[\"a\",\n{\"text\": 1}]":  "f:2: the list starts with a string, and what stands here is none; correct it, or remove a last comma",
		"// mine\n[\"a\"]":         "f: a comment or a code fence stands above the JSON; remove it",
	} {
		sheet, err := Read("f", []byte(text), nil)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%q %q %v", sheet.Header, sheet.Rows, sheet.Lines)
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}
