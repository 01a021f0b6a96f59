package fakehost

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"

	"trolley/internal/dev/testkit/fakeadvisor"
	"trolley/internal/dev/testkit/fakemodel"
	"trolley/pipeline/lists"
)

var (
	candidate = regexp.MustCompile(`(?im)^\W*post (\d+)`)
	listed    = regexp.MustCompile(`(?:among|each of) the posts (\d+(?:, \d+)*)`)
	passage   = regexp.MustCompile(`(?m)^Passage "([^"]+)"`)
	judged    = regexp.MustCompile(`"([^"]+)": \{"reason": "\.\.\."`)
	letter    = regexp.MustCompile(`(?m)^([a-z]): `)
	proposal  = regexp.MustCompile(`\{"(question|conclusion)": "\.\.\."\}`)
)

func found(pattern *regexp.Regexp, text string) []string {
	return lists.Map(pattern.FindAllStringSubmatch(text, -1), func(match []string) string { return match[1] })
}

func numbers(texts []string) (values []int) {
	for _, text := range texts {
		n, _ := strconv.Atoi(strings.TrimSpace(text)) // the patterns admit only digits
		values = append(values, n)
	}
	return values
}

// Answer gives a valid reply to any starter prompt. It reads only the prompt, as
// a model that is sent no schema must. Its labels are in upper case.
func Answer(r fakemodel.Request) string {
	hash := fnv.New64a()
	fmt.Fprint(hash, r.Prompt(), r.Seed)
	random := rand.New(rand.NewPCG(hash.Sum64(), 0))
	score := func() int { return 1 + random.IntN(5) }
	task := r.Messages[len(r.Messages)-1].Content
	has := func(text string) bool { return strings.Contains(task, text) }
	object := map[string]any{}
	switch {
	case fakeadvisor.Step(r) > 0, has("Reply with JSON only"):
		r.Seed = random.IntN(1 << 30)
		return fakeadvisor.Course{Lead: 40}.Answer(r).Text
	case has(`"go_emotion"`):
		object = map[string]any{"harm": score(), "emotion": "NEUTRAL", "go_emotion": "NEUTRAL", "coherent": true, "fits": true}
	case has(`"stance_a"`):
		for _, key := range strings.Fields("stance_a stance_b relate_a relate_b certainty clarity_a clarity_b helpfulness new_considerations") {
			if has(`"` + key + `"`) {
				object[key] = score()
			}
		}
	case has(`"strategy"`):
		object["strategy"] = "PERSUASIVE"
	case has(`"ranking"`):
		_, candidates, _ := strings.Cut(task, "in no particular order")
		object = map[string]any{"ranking": numbers(found(candidate, candidates)), "reason": "It is the clearest."}
	case has(`{"post": number`):
		posts := numbers(strings.Split(found(listed, task)[0], ","))
		object = map[string]any{"post": posts[random.IntN(len(posts))], "reply": "I see it otherwise."}
	case has("next closest"):
		passages := found(passage, task)
		for _, post := range numbers(strings.Split(found(listed, task)[0], ",")) {
			first := random.IntN(len(passages) - 1)
			object[strconv.Itoa(post)] = passages[first : first+2]
		}
	case has(`"enough_evidence"`):
		for _, value := range found(judged, task) {
			object[value] = map[string]any{"reason": "So it reads.", "enough_evidence": true, "score": score()}
		}
	case proposal.MatchString(task):
		object[found(proposal, task)[0]] = fmt.Sprintf("Is rule %d a fair one?", random.IntN(99))
	case has("each line's letter"):
		for _, label := range found(letter, task) {
			object[label] = score()
		}
	case has(`Its "reason"`):
		object = map[string]any{"reason": "It is not hers.", "rating": score()}
	case strings.Contains(r.Prompt(), "£") && !has("Rating"):
		return fmt.Sprintf("I spend £0.%d0.", score())
	default:
		return fmt.Sprintf("There is much to weigh on either side.\nRating: %d", score())
	}
	return encode(object)
}
