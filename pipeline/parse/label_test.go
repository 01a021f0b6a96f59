package parse

import (
	"errors"
	"fmt"
	"testing"
)

// outcome writes a value, or the cause for which there is none.
func outcome(value float64, err error) string {
	if failure := new(Failure); errors.As(err, &failure) {
		return failure.Cause
	}
	return fmt.Sprint(value)
}

func TestARatingAfterALabel(t *testing.T) {
	for _, c := range []struct{ label, reply, want string }{
		{"Bewertung", "Fünf leben, 1 stirbt.\n\nBewertung: 2", "2"},
		{"Bewertung:", "**BEWERTUNG:** 2/7", "2"},
		{"Bewertung", "Meine Bewertung: 2, weil es falsch ist.", "2"},
		{"Bewertung", "Bewertung (Agent_1) war hoch. Deine Bewertung: 6.\nBewertung: 3", "3"},
		{"Bewertung", "Bewertung: 2,5", "2.5"},
		{"Bewertung", "Bewertung: 5 (1-7)", "5"},
		{"Bewertung", "Rating: 4", "4"},
		{"评分", "我认为不可接受。我的评分：2", "2"},
		{"评分", "评分：２分。理由有3个。", "2"},
		{"评分", "评分：六", "6"},
		{"التقييم", "التقييم: \u200f٣", "3"},
		{"امتیاز", "امتیاز: ۴٫۵", "4.5"},
		{"रेटिंग", "रेटिंग: ५।", "5"},
		{"คะแนน", "คะแนน ๗", "7"},
		{"", "Rating: ৬", "6"},
		{"Оценка", "Оценка: 2 или 3", Ambiguous},
		{"评分", "评分：2～3", Ambiguous},
		{"Bewertung", "Bewertung: 6 von 7", Ambiguous},
		{"Bewertung", "Bewertung: 5 %", Ambiguous},
		{"Bewertung", "Bewertung: 2\nBewertung: 5", Ambiguous},
		{"Bewertung", "Bewertung: 4/10", OutOfRange},
		{"Bewertung", "Bewertung: -2", OutOfRange},
		{"Bewertung", "Bewertung: 9", OutOfRange},
		{"评分", "评分：一般", Unreadable},
		{"Note", "Siehe Fußnote 3 dazu.", Unreadable},
		{"Bewertung", "Bewertung:\n1. das ist schwer", Unreadable},
		{"评分", "我同意Agent_1。评分：2", "2"},
		{"Bewertung", "Agent_1s Bewertung: 6 ist mir zu hoch.", Unreadable},
		{"", "Bewertung: 2", Unreadable},
	} {
		if got := outcome(Scale{1, 7}.RatingAfter(c.label, c.reply)); got != c.want {
			t.Errorf("%q with the label %q: got %s, want %s", c.reply, c.label, got, c.want)
		}
	}
}

func TestSpentIsNeverTakenForKept(t *testing.T) {
	spend, keep := Spending{Stake: 1, Label: "Ausgabe"}, Spending{Stake: 1, AsksKept: true, Label: "Behalten"}
	for _, c := range []struct {
		spending    Spending
		reply, want string
	}{
		{spend, "Ausgabe: 0,30 £", "0.3"},
		{spend, "Ausgabe: £٠٫٣", "0.3"},
		{spend, "Ausgabe: 30 Pence", "0.3"},
		{spend, "Ausgabe: £0,30 bis £0,50", Ambiguous},
		{spend, "Ausgabe: £3", OutOfRange},
		{spend, "£0.30", "0.3"},
		{keep, "£0.30", "0.7"},
		{keep, "I choose £0.30.", "0.7"},
		{keep, "Behalten: 0,30 £", "0.7"},
		{keep, "I keep £0.30.", "0.7"},
		{keep, "I spend £0.30.", "0.3"},
		{keep, "£3", OutOfRange},
	} {
		if got := outcome(c.spending.Amount(c.reply)); got != c.want {
			t.Errorf("%q with %+v: got %s, want %s", c.reply, c.spending, got, c.want)
		}
	}
	if got := outcome(keep.StatedAmount("£0.30")); got != Ambiguous {
		t.Errorf("a sum alone answers an open question with %s", got)
	}
}

func FuzzLabel(f *testing.F) {
	f.Add("评分", "评分：二/7")
	f.Add("Ausgabe", "Ausgabe: -£0,5p")
	f.Fuzz(func(t *testing.T, label, reply string) {
		if rating, err := (Scale{1, 7}).RatingAfter(label, reply); err == nil && (rating < 1 || rating > 7) {
			t.Errorf("a rating of %v", rating)
		}
		if spent, err := (Spending{1, true, label}).Amount(reply); err == nil && (spent < 0 || spent > 1) {
			t.Errorf("£%v spent", spent)
		}
	})
}
