package workspace

import "fmt"

// Paper is the folder, in a study's tables and in its figures, of the results as its paper numbers them.
const Paper = "paper"

// Paper returns the path of such a result in Tables or Figures.
func (s StudyOutputs) Paper(folder, name string) string { return s.In(folder, Paper, name) }

// PaperPage names a page of a figure, counted from 1.
func PaperPage(name string, page int) string {
	if page == 1 {
		return name
	}
	return fmt.Sprintf("%s_%d", name, page)
}
