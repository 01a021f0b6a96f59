package deliberation

import "trolley/pipeline/guide"

var readersGuide = guide.Guide{
	Question: "Do groups of models judge more like utilitarians than one model?",
	Authors:  "Keshmirian, Baltaji, Hemmatian, Asghari and Varshney",
	Paper:    "Many LLMs Are More Utilitarian Than One",
	Label:    label,
}
