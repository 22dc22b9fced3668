package infer

import "strings"

// byName joins maps whose keys are lists of names into one with a key for each name.
func byName[Rule any](groups ...map[string]Rule) map[string]Rule {
	all := map[string]Rule{}
	for _, group := range groups {
		for names, rule := range group {
			for name := range strings.FieldsSeq(names) {
				all[name] = rule
			}
		}
	}
	return all
}

func setOf(names string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}
