package study

import "trolley/pipeline/result"

// Recipe returns the R code that computes a row of a result, or "" if the study has none.
func (s Study) Recipe(table string, row *result.Row) string {
	code := s.Catalog.Find(result.Results, table).Recipe(row)
	if code == "" && s.Refit != nil {
		return s.Refit(table, row)
	}
	return code
}
