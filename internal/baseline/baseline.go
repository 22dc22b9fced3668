// Package baseline identifies findings across edits, and stores those that a project has accepted for now.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gradvet/internal/source"
)

// Version is that of the file format, and of the way that fingerprints are computed.
const Version = 1

// marker is the key that holds Version.
const marker = "gradvet-baseline"

// ErrNotBaseline says that a file is something else.
var ErrNotBaseline = errors.New("not a gradvet baseline")

// Entry is one accepted finding. Only Fingerprint is matched; the rest is for those who read the file.
type Entry struct {
	Path        string `json:"path"`
	Rule        string `json:"rule"`
	Fingerprint string `json:"fingerprint"`
	Message     string `json:"message"`
}

// Parse reads the text of a baseline file.
func Parse(text string) ([]Entry, error) {
	version, err := readVersion(text)
	if invalid, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(text[:invalid.Offset], "\n")
		if !Recognises(text) {
			return nil, fmt.Errorf("%w: invalid JSON on line %d: %w", ErrNotBaseline, line, err)
		}
		return nil, fmt.Errorf("invalid JSON on line %d: %w; write the baseline again with --write-baseline", line, err)
	}
	if err != nil || version == 0 {
		return nil, fmt.Errorf("%w: write one with --write-baseline", ErrNotBaseline)
	}
	if version != Version {
		return nil, otherFormat(version)
	}
	var body struct {
		Findings []Entry `json:"findings"`
	}
	if err := json.Unmarshal([]byte(text), &body); err != nil {
		return nil, fmt.Errorf("the baseline is damaged: %w", err)
	}
	return body.Findings, nil
}

// readVersion gives 0 for JSON without the marker.
func readVersion(text string) (int, error) {
	var header struct {
		Version int `json:"gradvet-baseline"`
	}
	err := json.Unmarshal([]byte(text), &header)
	return header.Version, err
}

func otherFormat(version int) error {
	return fmt.Errorf("the baseline has format %d and this gradvet reads format %d: upgrade gradvet", version, Version)
}

// Format writes one sorted line for each entry, and no line numbers, so that the file diffs and merges well.
func Format(entries []Entry) ([]byte, error) {
	entries = slices.SortedFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Fingerprint, b.Fingerprint))
	})
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\n  %q: %d,\n  \"findings\": [", marker, Version)
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	for i, entry := range entries {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString("\n    ")
		if err := encoder.Encode(entry); err != nil {
			return nil, err
		}
		out.Truncate(out.Len() - len("\n"))
	}
	out.WriteString("\n  ]\n}\n")
	if out.Len() > source.MaxLargeSize {
		return nil, fmt.Errorf("a baseline of %d findings would be too large to read again", len(entries))
	}
	return out.Bytes(), nil
}
