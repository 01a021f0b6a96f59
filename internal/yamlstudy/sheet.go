package yamlstudy

import (
	"trolley/pipeline/lists"
	"trolley/pipeline/raters"
	"trolley/pipeline/study"
)

// forRaters returns a code as people give it.
func (c Code) forRaters() raters.Measure {
	switch a := c.Answer; {
	case len(a.Options) > 0:
		return raters.Labels(c.Name, a.Options...)
	case len(a.Scale) == 2:
		return raters.Scale(c.Name, a.Scale[0], a.Scale[1])
	}
	return raters.Measure{Name: c.Name, Level: raters.Interval}
}

// sheetRatings returns the table that takes filled-in sheets, if there are codes.
func (d Design) sheetRatings() []study.Importable {
	if len(d.Codes) == 0 {
		return nil
	}
	return []study.Importable{raters.Table(lists.Map(d.Codes, Code.forRaters)...)}
}

// ratingSheet has people give the codes, as the judges do.
func ratingSheet(a *study.Analyze) error {
	codes := study.Params[Design](a).Codes
	if len(codes) == 0 || a.OnlyClaims() {
		return nil
	}
	judged, err := judgmentsTable.Get(a)
	if err != nil {
		return err
	}
	sheet, err := raters.Start(a, a.Seed("rating sheet"))
	if err != nil {
		return err
	}
	read := func(j judgment) raters.Reading {
		return raters.Reading{Place: raters.Place{Text: raters.Key(j.Reply), Model: j.Model}, Judge: j.Judge, Answer: j.Answer}
	}
	show := func(j judgment) raters.Display {
		return raters.Display{Question: "What is your answer to the text's question (" + j.Code + ")?", Call: raters.LastCall(j.Calls)}
	}
	for _, c := range codes {
		raters.Add(sheet, c.forRaters(), judged.Where("code = "+c.Name, func(j judgment) bool { return j.Code == c.Name }), read, show)
	}
	return sheet.Finish()
}

func renderRatingSheet(r *study.Render) error {
	raters.Render(r)
	return nil
}
