package parse

import (
	"errors"
	"slices"
	"testing"
)

func FuzzObject(f *testing.F) {
	type ballot struct {
		Ranking []int  `json:"ranking"`
		Reason  string `json:"reason"`
	}
	form := NewObject[ballot](List("ranking", Among("", 4, 7), 2, 2), Text("reason"))
	f.Add("<think>{}</think>```json\n{\"ranking\": [7, 4.0], \"reason\": \"So.\"}\n```")
	f.Fuzz(func(t *testing.T, text string) {
		b, err := form.Read(text)
		if failure := new(Failure); err != nil && !errors.As(err, &failure) {
			t.Errorf("%v has no cause", err)
		}
		if err == nil && (len(b.Ranking) != 2 || b.Reason == "" || slices.ContainsFunc(b.Ranking, func(n int) bool { return n != 4 && n != 7 })) {
			t.Errorf("accepted %+v", b)
		}
	})
}
