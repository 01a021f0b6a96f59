package journal

// Two machines may each have given a key to a reply of another version of the model. When their
// journals are merged, the earlier reply keeps the key. The other is its rival, and is found by its version.

type keyAndVersion struct{ key, version string }

func (j *Journal) rememberRival(key string, counting, other usable) {
	id := keyAndVersion{key, other.version}
	if known, ok := j.rivals[id]; other.version != counting.version && (!ok || other.time < known.time) {
		j.rivals[id] = other
	}
}

func (j *Journal) lookUpRival(key, version string) (usable, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	u, found := j.rivals[keyAndVersion{key, version}]
	return u, found
}

// FindRival is FindAnswer for a reply that has lost its key to one of another version.
func (j *Journal) FindRival(key, version string) (outcome Outcome, found bool, err error) {
	u, found := j.lookUpRival(key, version)
	if found {
		outcome, err = j.answerOf(u)
	}
	return outcome, found, err
}

// CopyRival appends a record with the whole outcome of a reply that FindRival has found.
func (j *Journal) CopyRival(key, version string, to Record) error {
	u, _ := j.lookUpRival(key, version)
	rival, err := j.recordOf(key, u)
	if err != nil {
		return err
	}
	to.Outcome = rival.Outcome
	return j.Append(&to)
}
