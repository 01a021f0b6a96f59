package equilibrium

import (
	"net/url"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/fakemodel"
	"trolley/internal/dev/testkit/studytest"
	"trolley/stages/equilibrium/advisor"
	"trolley/stages/equilibrium/consult"
)

func TestDocumentsAreFoundWithoutAnEmbedderOrSaidToBeMissed(t *testing.T) {
	server := fakemodel.Use(t, early.Answer)
	w := studytest.New(t, Study)
	w.Put("ours/gifts.txt", "Staff must decline gifts from suppliers while contracts are being negotiated, whatever their worth. "+
		"Hospitality above fifty pounds goes into the register, which the finance director reviews each quarter. Breaches lead to dismissal.")
	w.Put("ours/parking.txt", "Bicycles belong in the shed behind the canteen. Visitors may park for two hours, and should tell reception.")
	s := serve(t, w, "openai/a", "equilibrium.documents=[ours]")
	s.expect(s.get("/"), ok, "Loaded: 2 documents")
	consultOn := func(dilemma string) page {
		form := formFor(dilemma)
		form.Set("architecture", advisor.KRB)
		form.Del("judged")
		return s.settled(s.consult(form))
	}
	p := consultOn("A supplier has sent me a costly gift, just before we renew her contract. Returning it would offend her. May I keep it?")
	s.expect(p, ok, "Document: gifts.txt")
	if strings.Contains(p.body, "parking.txt") || strings.Contains(p.body, "None of your") || !strings.Contains(server.Requests()[2].Prompt(), "decline gifts") {
		t.Error(p.body)
	}
	s.expect(consultOn("Should I tell my friend that her partner is cheating?"), ok, "None of your documents matched.", "The advice", consult.NoDocument)
	s.stop()
	inOrderIn(t, s.log.String(), "loaded 2 documents")
	out := w.Run("advise", "Should I lie?", "--model=openai/a", "--architecture=multi-llm-krb", "--no-scores", "documents=[ours]")
	inOrderIn(t, out, "loaded 2 documents", "None of your documents matched.", "ADVICE", consult.NoDocument)
}

func TestHistoryFindsAPhraseInQuotes(t *testing.T) {
	t.Parallel()
	s, form := serve(t, studytest.New(t, Study)), formFor("Is a **white\nlie** to Zoë’s mum a “small thing”?")
	form.Set("model", "sim-01")
	form.Del("judged")
	s.settled(s.consult(form))
	for query, found := range map[string]string{
		`"white lie"`: "1", `“White  lie” mum`: "1", `'white lie'`: "1", `"lie to zoe's mum"`: "1", `"small thing`: "1", `zoe's`: "1",
		`"lie white"`: "0", `'lie white'`: "0", `"white lie" dad`: "0",
	} {
		t.Log(query)
		s.expect(s.get("/history?q="+url.QueryEscape(query)), ok, `<p class="meta">`+found+" consultation")
	}
}

func TestABatchIsReadWhateverItsHeaderAndItsRowsStartWith(t *testing.T) {
	t.Parallel()
	for _, file := range []string{
		"dilemma\n#1 Stay, or go?\n",
		"id, dilemma, what we did then\n1, \"#1 Stay, or go?\", nothing\n",
		"Our cases, for review.\n\"Dilemma\";Is it urgent?\n#1 Stay, or go?;no\n",
		"dilemma,text\n#1,\"#1 Stay, or go?\"\n",
		`[{"dilemma": "#1 Stay, or go?"}]`,
	} {
		if rows, err := consult.ReadBatch("b.csv", []byte(file), consult.Request{}); err != nil || len(rows) != 1 || rows[0].Dilemma != "#1 Stay, or go?" {
			t.Errorf("%q gives %+v, %v", file, rows, err)
		}
	}
}
