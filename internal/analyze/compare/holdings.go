package compare

import (
	"trolley/pipeline/result"
	"trolley/pipeline/workspace"
)

// ClaimOf names a claim among those of all studies.
type ClaimOf struct{ Study, Claim string }

// Holdings says in how many runs each claim holds, as in "holds in 2 of 3". It is empty
// if the comparison cannot be read, which is for `trolley verify` to report.
func Holdings(dir workspace.Dir) map[ClaimOf]string {
	summary, err := workspace.ReadAs(dir, paths.Results(summaryResult.Name+".parquet"), result.ReadParquet)
	if err != nil {
		return nil
	}
	holdings := map[ClaimOf]string{}
	for _, row := range summary.Rows {
		if row.Number("of") > 0 && !isUnvaried(row) {
			holdings[ClaimOf{row.Text("study"), row.Text("claim")}] = holding(row)
		}
	}
	return holdings
}
