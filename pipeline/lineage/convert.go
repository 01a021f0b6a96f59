package lineage

// Convert returns the same choice of rows in another type. Convert sees every row of the table.
func Convert[T, U Observation](s Set[T], convert func(*T) U) Set[U] {
	all := make([]U, len(s.all))
	for i := range s.all {
		all[i] = convert(&s.all[i])
	}
	return Set[U]{table: s.table, all: all, scope: s.scope, used: s.used, excluded: s.excluded}
}
