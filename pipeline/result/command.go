package result

import "trolley/pipeline/words"

// Command returns what to type in a POSIX shell to explain the row.
func (r *Row) Command(study string) string {
	command := []string{"trolley", "explain", study + "/" + r.table.Name}
	for _, key := range r.table.Keys() {
		command = append(command, key+"="+r.Text(key))
	}
	return words.ForShell(command...)
}
