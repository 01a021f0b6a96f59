package engine

// Levels returns the values in a column of the table at a path. An absent table or column has none.
func (s *Scope) Levels(path, column string) (map[string]bool, error) {
	table, err := s.frame(path)
	if table == nil || err != nil {
		return nil, err
	}
	levels := map[string]bool{}
	if c := table.Column(column); c != nil {
		for row := range table.Len() {
			levels[c.Cell(row)] = true
		}
	}
	return levels, nil
}
