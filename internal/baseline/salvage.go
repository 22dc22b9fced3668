package baseline

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// formatOf gives the format version of a baseline, even of a damaged one, or 0 for any other text.
func formatOf(text string) int {
	if version, err := readVersion(text); err == nil {
		return version
	}
	// A file that only mentions the key, such as a configuration or a manual, does not start with it.
	opening := regexp.MustCompile(`^\s*(?:<{7}.*\n)?\{\s*(?:<{7}.*\n\s*)?"` + marker + `"\s*:\s*(\d+)`).FindStringSubmatch(text)
	if opening == nil {
		return 0
	}
	version, _ := strconv.Atoi(opening[1])
	return version
}

// Recognises reports whether a text is a baseline, of any format and even if damaged.
func Recognises(text string) bool { return formatOf(text) != 0 }

// Salvage gives the entries of a baseline that is about to be written anew. Of one that
// a merge has damaged, it gives those that are whole. A blank text has none.
func Salvage(text string) ([]Entry, error) {
	switch version := formatOf(text); {
	case strings.TrimSpace(text) == "":
		return nil, nil
	case version == 0:
		return nil, ErrNotBaseline
	case version != Version:
		return nil, otherFormat(version)
	}
	entries, err := Parse(text)
	if err == nil {
		return entries, nil
	}
	offset := 0
	for line := range strings.Lines(text) {
		var entry Entry
		if strings.HasPrefix(strings.TrimSpace(line), "{") && json.NewDecoder(strings.NewReader(text[offset:])).Decode(&entry) == nil && entry.Fingerprint != "" {
			entries = append(entries, entry)
		}
		offset += len(line)
	}
	return entries, nil
}
