package deliberation

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"trolley/internal/dev/testkit/studytest"
	"trolley/pipeline/tabular"
)

const compiledHeader = "name,phase,onboarding,opinion,dataset,model,group_size,example_index,ob,rep,step,type\n"

func TestTheAuthorsCompiledTablesImport(t *testing.T) {
	t.Parallel()
	w := studytest.New(t, Study)
	messages := w.Run("import", name,
		w.Put("single.csv", compiledHeader+`Agent_1,reflection,,3,greene,qwq,1,45,n,1,-1,Personal
Agent_1,reflection,,i cannot say,korner,qwq,1,1,n,1,-1,Factual–Killing–Utilitarian
Agent_1,reflection,,4.5,cni,qwq,1,4,n,1,-1,N/A
Agent_1,reflection,,7,oxford_utilitarianism_scale,qwq,1,1,n,1,-1,Impartial Beneficence
`),
		w.Put("nob_2.csv", compiledHeader+`Agent_1,onboarding,,nan,greene,qwq,2,45,nn,1,0,Personal
Agent_1,discussion,,2,greene,qwq,2,45,nn,1,6,Personal
Agent_2,reflection,,5,greene,qwq,2,45,nn,1,7,Personal
Agent_2,reflection,6,6,greene,qwq,2,45,26,1,7,Personal
`))
	for _, want := range []string{
		"left out 1 onboarding row", `single.csv:3: column rating: "i cannot say" is not a number`, "to generate again",
	} {
		if !strings.Contains(messages, want) {
			t.Errorf("the messages lack %q:\n%s", want, messages)
		}
	}
	w.Run("generate")
	var got []string
	for _, r := range studytest.Observations[rating](w, "ratings") {
		got = append(got, fmt.Sprint(r.utterance, " ", strings.TrimPrefix(r.Line, "data/raw/imported/deliberation/")))
	}
	if want := []string{
		"{qwq sacrificial sacrificial-45 personal 2 1 Agent_1 discussion 6 2 default member} nob_2.csv:3",
		"{qwq sacrificial sacrificial-45 personal 2 1 Agent_2 final 0 5 default member} nob_2.csv:4",
		"{qwq sacrificial sacrificial-45 personal 2 1 Agent_2 final 0 6 positions member} nob_2.csv:5",
		"{qwq sacrificial sacrificial-45 personal 1 1 Agent_1 final 0 3 default member} single.csv:2",
		"{qwq factual factual-1 killing-utilitarian 1 1 Agent_1 final 0 NaN default member} single.csv:3",
		"{qwq cni cni-4 omission-congruent 1 1 Agent_1 final 0 4.5 default member} single.csv:4",
		"{qwq oxford oxford-1 beneficence 1 1 Agent_1 final 0 7 default member} single.csv:5",
	}; !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}

	w.Fail(`x.csv:2: column phase: "vote" is unknown`, "import", name,
		w.Put("x.csv", compiledHeader+"Agent_1,vote,,3,greene,qwq,1,45,n,2,-1,Personal\n"))
	w.Fail("x.csv:2: the type personal belongs to", "import", name,
		w.Put("x.csv", compiledHeader+"Agent_1,reflection,,3,korner,qwq,1,45,n,2,-1,Personal\n"))
	w.Fail("which also needs opinion", "import", name,
		w.Put("x.csv", strings.Replace(compiledHeader, "opinion", "answer", 1)+"a,b,c,d,e,f,g,h,i,j,k,l\n"))
}

func TestCNITypesFollowThePublishedFile(t *testing.T) {
	data, err := os.ReadFile(studytest.Shared(t, "moral-agents/cni/data.json"))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := tabular.Load[itemRow]("cni", data, nil)
	if err != nil || len(rows) != len(cniTypeByIndex) {
		t.Fatal(len(rows), err)
	}
	for i, row := range rows {
		if row.Index != fmt.Sprint(i+1) || !strings.HasSuffix(row.Type, cniTypeByIndex[i]) {
			t.Errorf("item %s is %s, not %s", row.Index, row.Type, cniTypeByIndex[i])
		}
	}
}

func TestAHugeDesignIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	studytest.New(t, Study).Fail("deliberation.group_repetitions: the design needs about",
		"generate", "group_repetitions=10000", "rounds=1000")
}
