package study

type Analyze struct{ *env }
type Render struct{ *env }

func (e *env) analyze() error           { return nil }
func (e *env) render() error            { return nil }
func (r *Runner) collectNumbers() error { return nil }
