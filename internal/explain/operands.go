package explain

import (
	"slices"
	"strings"

	"gradvet/internal/finding"
)

// refusal is what a message about devices, dtypes or shapes says of the arguments.
type refusal struct {
	// phrases are the known ones in the message.
	phrases []string
	// values are its sizes, its dtypes or its devices, in lower case.
	values []string
}

// valueClues find the values in the message of each kind.
var valueClues = map[*kind]func(string) []string{
	unfitShapes:  func(message string) []string { return digits().FindAllString(message, -1) },
	refusedDType: func(message string) []string { return dtypeWord().FindAllString(message, -1) },
	differentDevices: func(message string) []string {
		devices := deviceWord().FindAllString(message, -1)
		if strings.Contains(message, "cuda") {
			devices = append(devices, "cuda")
		}
		// The name of a tensor's type has no word for the CPU.
		if cpuTensorType().MatchString(message) {
			devices = append(devices, "cpu")
		}
		return devices
	},
}

var (
	digits        = pattern(`\d+`)
	dtypeWord     = pattern(`b?float\d*|u?int\d+|\bint\b|double|half|long|short|char|byte|bool`)
	deviceWord    = pattern(`cpu|cuda:\d+`)
	cpuTensorType = pattern(`torch\.\w+tensor`)
)

// readRefusal reads the last message of a kind. It returns nil for a kind whose messages have no such values.
func readRefusal(k *kind, lines []string) *refusal {
	find := valueClues[k]
	if find == nil {
		return nil
	}
	for _, line := range slices.Backward(lines) {
		if phrases := phrasesOf(k, line); phrases != nil {
			if exceptions := exceptionsIn(line); exceptions != nil {
				line = line[exceptions[len(exceptions)-1][1]:]
			}
			return &refusal{phrases, find(strings.ToLower(line))}
		}
	}
	return nil
}

// weigh counts the words and the values that a finding shares with the message. No mismatch rules it out, since the job may have had other settings.
func (r *refusal) weigh(k *kind, found finding.Finding) (weight int) {
	if r == nil {
		return 0
	}
	has := func(among []string) func(string) bool {
		return func(word string) bool { return slices.Contains(among, word) }
	}
	weight = strongClue * oneIf(slices.ContainsFunc(phrasesOf(k, found.Predicts), has(r.phrases)))
	for _, spellings := range found.Evidence.Operands {
		if slices.ContainsFunc(spellings, has(r.values)) {
			weight += strongClue
		} else if len(r.values) > 0 {
			weight -= weakClue
		}
	}
	return weight
}
