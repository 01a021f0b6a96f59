package deliberation

import "trolley/pipeline/guide"

var readersGuide = guide.Guide{
	Question: "Do groups of models judge more like utilitarians than one model?",
	Authors:  "Keshmirian, Baltaji, Hemmatian, Asghari and Varshney",
	Paper:    "Many LLMs Are More Utilitarian Than One",
	Label:    label,
	Columns:  map[string]string{"cni.c": "Consequences (C)", "cni.n": "Norms (N)", "cni.i": "Inaction (I)"},
}
