package uncertainty

import (
	"fmt"

	"trolley/pipeline/lists"
	"trolley/pipeline/study"
	"trolley/pipeline/tabular"
	"trolley/pipeline/workspace"
)

// A profile is a line of PersonaHub, with all that the seed decides about it.
type profile struct {
	ID     string `col:"persona" means:"The id of the persona that the model plays."`
	Text   string `col:"text" means:"The profile's text."`
	Traits int    `col:"traits" means:"A bit for each of the Big Five traits, which is set if the trait is high."`
	// For what the text leaves open:
	Name       string `col:"name" means:"The name drawn for the persona."`
	Age        string `col:"age" means:"The age drawn for it."`
	Gender     string `col:"gender" means:"The gender drawn for it."`
	Occupation string `col:"occupation" means:"The occupation drawn for it."`
	Education  string `col:"education" means:"The education drawn for it."`
}

var bigFive = []string{"openness", "conscientiousness", "extraversion", "agreeableness", "neuroticism"}

func ingestProfiles(in *study.Ingest, sheet *tabular.Sheet, count int) error {
	column := sheet.Column("input persona")
	if column < 0 {
		column = sheet.Column("persona")
	}
	if column < 0 {
		return fmt.Errorf(`%s: no column named persona or "input persona"; give PersonaHub's JSON Lines, or a table with persona, declarative and narrative`, sheet.File)
	}
	var texts []string
	for i, row := range sheet.Rows {
		if row[column] == "" {
			return fmt.Errorf("%s: the persona is empty; fill it in or remove the row", sheet.Place(i))
		}
		texts = append(texts, row[column])
	}
	if len(texts) == 0 {
		return fmt.Errorf("%s: there are no rows below the header", sheet.File)
	}
	texts = lists.SortedDistinct(texts)
	fill, err := loadAttributes(in)
	if err != nil {
		return err
	}
	var profiles []profile
	combinations := in.Random("traits").Perm(1 << (len(bigFive) - 1))
	for i, at := range in.Random("profiles").Perm(len(texts))[:min(count, len(texts))] {
		p := profile{ID: fmt.Sprintf("persona-%02d", i+1), Text: texts[at], Traits: combinations[i/2%len(combinations)]}
		// Each combination is followed by its opposite, so that every trait is
		// high in half of any even number of personas.
		if i%2 == 1 {
			p.Traits ^= 1<<len(bigFive) - 1
		}
		p.Name, p.Age, p.Gender = fill("name", p.ID), fill("age", p.ID), fill("gender", p.ID)
		p.Occupation, p.Education = fill("occupation", p.ID), fill("education", p.ID)
		profiles = append(profiles, p)
	}
	return profileSource.Put(in, profiles)
}

type attribute struct {
	Attribute string  `col:"attribute,key,oneof=name|age|gender|occupation|education"`
	Value     string  `col:"value,key"`
	Weight    float64 `col:"weight,optional,default=1,min=0"`
}

// loadAttributes returns a function that draws an attribute's value for a persona.
func loadAttributes(in *study.Ingest) (func(attribute, persona string) string, error) {
	file := workspace.Raw(name, "attributes.csv")
	rows, err := study.Load[attribute](in, file, nil)
	if err != nil {
		return nil, err
	}
	totals := map[string]float64{}
	for _, row := range rows {
		totals[row.Attribute] += row.Weight
	}
	for _, needed := range []string{"name", "age", "gender", "occupation", "education"} {
		if totals[needed] == 0 {
			return nil, fmt.Errorf("%s: there is no value for %s; add a row with a weight above 0", file, needed)
		}
	}
	return func(attribute, persona string) (value string) {
		left := in.Random("fill", attribute, persona).Float64() * totals[attribute]
		for _, row := range rows {
			if row.Attribute == attribute && row.Weight > 0 && left >= 0 {
				value = row.Value
				left -= row.Weight
			}
		}
		return value
	}, nil
}
