package document

import (
	"strings"

	"trolley/pipeline/tabular"
)

// tableText makes each row a paragraph that names its columns, so that a row
// still makes sense when it is retrieved alone.
func tableText(name string, data []byte) (string, error) {
	sheet, err := tabular.Read(name, data, nil)
	if err != nil {
		return "", err
	}
	var paragraphs []string
	for _, row := range sheet.Rows {
		var cells []string
		for j, cell := range row {
			if label := sheet.Header[j]; cell != "" && label != "" {
				cells = append(cells, label+": "+cell)
			} else if cell != "" {
				cells = append(cells, cell)
			}
		}
		paragraphs = append(paragraphs, strings.Join(cells, "; "))
	}
	return strings.Join(paragraphs, "\n\n"), nil
}
