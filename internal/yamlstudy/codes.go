package yamlstudy

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/samber/lo"

	"trolley/pipeline/ask"
	"trolley/pipeline/journal"
	"trolley/pipeline/lineage"
	"trolley/pipeline/lists"
	"trolley/pipeline/params"
	"trolley/pipeline/study"
	"trolley/pipeline/words"
)

// A judgment is the code that one judge gave to one reply.
type judgment struct {
	Model  string `col:"model" means:"The model that wrote the reply."`
	Item   string `col:"item" means:"The item's id."`
	Reply  string `col:"reply_call" means:"The call that gave the reply."`
	Code   string `col:"code" means:"The code's name in study.yaml."`
	Judge  string `col:"judge" means:"The judge's name in params.yaml."`
	Answer string `col:"answer,blank" means:"The judge's answer, before any re-keying. It is empty if none was read."`
	Cause  string `col:"cause,blank" means:"Why no answer could be read."`
	lineage.Origin
	Restated int `col:"restated,optional,min=0,max=1"`
}

var judgmentsTable = study.Table[judgment]{Name: "judgments"}.In(Catalog, "One row for each judge's code of each reply.")

// A coding is one code of one reply.
type coding struct {
	reply
	code     Code
	judges   []params.Model
	verdicts []ask.Answer[float64] // by judge; none if there is no reply to read
}

// checkJudges refuses a code that asks for more judges than there are.
func (d Design) checkJudges(judges []params.Model) error {
	for _, c := range d.Codes {
		if c.Judges > len(judges) {
			return params.Invalid("codes."+c.Name+".judges", "there %s only %s; list more under judges in params.yaml, or lower this",
				words.Either(len(judges) == 1, "is", "are"), words.Count(len(judges), "judge"))
		}
	}
	return nil
}

// codeReplies has the judges read the replies, and returns a row of the table answers for each code.
func (p *protocol) codeReplies(g *study.Generate, replies []reply) ([]answer, error) {
	var codings []*coding
	var jobs []ask.Job
	judges := g.Judges()
	for _, r := range replies {
		for _, code := range r.kind.codes {
			c := &coding{reply: r, code: code, judges: judges[:max(1, code.Judges)]}
			codings = append(codings, c)
			if !r.Missing() {
				c.verdicts = make([]ask.Answer[float64], len(c.judges))
				jobs = append(jobs, lo.Times(len(c.judges), func(i int) ask.Job { return p.judgeJob(c, i) })...)
			}
		}
	}
	if err := g.Run("codes", jobs); err != nil {
		return nil, err
	}
	return lists.Map(codings, p.rowOfCode), judgmentsTable.Put(g, slices.Concat(lists.Map(codings, p.judgmentsOf)...))
}

func (p *protocol) judgeJob(c *coding, i int) ask.Job {
	judge, k := ask.Judge{Model: c.judges[i], Restate: p.prompts.Restate}, p.kinds[c.code.Name]
	return judge.Job(journal.Coordinates{"reply": c.Call}, "judge", func(t *ask.Thread) error {
		task, err := p.judgesTask(c.code, c.exchange)
		if err != nil {
			return err
		}
		q := k.prepare(ask.Question{Step: c.code.Name, Script: p.simulatedJudge(k, c.Text)})
		c.verdicts[i], err = ask.Verdict(t, judge, q, task, k.reader)
		return err
	})
}

// judgesTask is the judge's only message. It has no system prompt, which is the subject's.
func (p *protocol) judgesTask(code Code, e exchange) (string, error) {
	view := maps.Clone(e.view)
	view["reply"] = strings.TrimSpace(e.Text)
	offer(view, "question", e.asked())
	return p.prompts.Render(code.template(), view)
}

// rowOfCode cites the reply's calls and the judges'. The code is missing if the reply is, or if no judge gave one.
func (p *protocol) rowOfCode(c *coding) answer {
	coded := c.reply
	asCode := *c.question
	asCode.kind = p.kinds[c.code.Name]
	coded.question = &asCode
	var given []float64
	for _, verdict := range c.verdicts {
		coded.Origin = coded.And(verdict.Origin)
		if !verdict.Missing() {
			given = append(given, verdict.Value)
		}
	}
	if len(given) > 0 {
		coded.Value = asCode.kind.consensus(given)
	} else if len(c.verdicts) > 0 {
		coded.Cause = c.verdicts[0].Cause
	}
	return p.rowOfReply(coded)
}

// consensus returns the answer that lies nearest to the others: the median, or of unordered options the commonest.
// In a tie it is that of the judge who is listed first.
func (k *answerKind) consensus(given []float64) float64 {
	distance := func(from float64) float64 {
		return withoutRoundingError(lo.SumBy(given, func(to float64) float64 {
			if k.isUnordered() {
				return min(1, math.Abs(to-from))
			}
			return math.Abs(to - from)
		}))
	}
	return slices.MinFunc(given, func(a, b float64) int { return cmp.Compare(distance(a), distance(b)) })
}

func (p *protocol) judgmentsOf(c *coding) (rows []judgment) {
	for i, verdict := range c.verdicts {
		row := judgment{
			Model: c.model, Item: c.cell.item.Name, Reply: c.Call, Code: c.code.Name, Judge: c.judges[i].Name,
			Cause: verdict.Cause, Origin: c.And(verdict.Origin), Restated: verdict.RestatedMark(),
		}
		if !verdict.Missing() {
			row.Answer = p.kinds[c.code.Name].spell(verdict.Value)
		}
		rows = append(rows, row)
	}
	return rows
}
