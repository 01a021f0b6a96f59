package equilibrium
import "trolley/pipeline/study"
func analyze(*study.Analyze) error { return nil }
func render(*study.Render) error { return nil }
