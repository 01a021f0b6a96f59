package study

import "path"

// File writes a file that is no table, such as a transcript, under tables/<study>.
func (r *Render) File(name string, data []byte) {
	r.work.Write(path.Join("tables", r.study.Name, name), data)
}
