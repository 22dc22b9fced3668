package source

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"
)

// storedSource maps a cell's text to the JSON strings that hold it.
type storedSource struct {
	// offsets has the place in the JSON of each byte of the text, and of its end.
	offsets []int
	// lineBreak is the JSON for a line end, which in a list of lines also starts the next string.
	lineBreak string
}

// inStoredNotebook restates replacements for a notebook's JSON.
func inStoredNotebook(file *File, document []byte, replacements []Replacement) ([]Replacement, error) {
	values, err := sourceValues(document)
	if err != nil {
		return nil, err
	}
	restated := make([]Replacement, len(replacements))
	for i, r := range replacements {
		cell, ok := file.CellAt(r.Start)
		if !ok || r.End > cell.End+1 || cell.Number > len(values) {
			return nil, errors.New("the fix spans several cells")
		}
		if r.End > cell.End {
			// The newline after a cell is not stored.
			if r.Text = strings.TrimSuffix(r.Text, "\n"); r.Start > cell.End {
				r.Text = "\n" + r.Text
			}
			r.Start, r.End = min(r.Start, cell.End), cell.End
		}
		stored := mapSource(document, values[cell.Number-1])
		if len(stored.offsets) != cell.End-cell.Start+1 {
			return nil, errors.New("the cell is stored in a way that cannot be edited")
		}
		restated[i] = Replacement{stored.offsets[r.Start-cell.Start], stored.offsets[r.End-cell.Start], stored.quote(r.Text)}
	}
	return restated, nil
}

// extent is a range of bytes in a JSON document.
type extent struct{ start, end int }

// sourceValues finds the value of each cell's "source".
func sourceValues(document []byte) ([]extent, error) {
	top, err := members(document, extent{0, len(document)})
	if err != nil {
		return nil, err
	}
	cells, err := members(document, valueOf(top, "cells"))
	if err != nil {
		return nil, err
	}
	values := make([]extent, len(cells))
	for i, cell := range cells {
		fields, err := members(document, cell.extent)
		if err != nil {
			return nil, err
		}
		values[i] = valueOf(fields, "source")
	}
	return values, nil
}

type member struct {
	key string
	extent
}

func valueOf(object []member, key string) (value extent) {
	for _, field := range object {
		if field.key == key {
			value = field.extent
		}
	}
	return value
}

// members lists the values in an object or an array.
func members(document []byte, container extent) ([]member, error) {
	decoder := json.NewDecoder(bytes.NewReader(document[container.start:container.end]))
	opening, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	var found []member
	for decoder.More() {
		var key string
		if opening == json.Delim('{') {
			token, err := decoder.Token()
			if err != nil {
				return nil, err
			}
			key, _ = token.(string)
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		end := container.start + int(decoder.InputOffset())
		found = append(found, member{key, extent{end - len(value), end}})
	}
	return found, nil
}

// mapSource reads a valid JSON string, or a list of them.
func mapSource(document []byte, value extent) storedSource {
	var stored storedSource
	lineEnd, previous, end, inString := `\n`, "", -1, false
	for at := value.start; at < value.end; {
		if document[at] == '"' || !inString {
			if document[at] == '"' {
				inString, end = !inString, at
			}
			at++
			continue
		}
		decoded, length := decodeJSONCharacter(document[at:value.end])
		if decoded == "\n" && previous == "\r" {
			lineEnd = `\r\n`
		} else {
			for range len(decoded) {
				stored.offsets = append(stored.offsets, at)
			}
		}
		previous, at = decoded, at+length
	}
	if end >= 0 {
		stored.offsets = append(stored.offsets, end)
	}
	stored.lineBreak = lineEnd
	if list, ok := bytes.CutPrefix(document[value.start:value.end], []byte("[")); ok {
		indent, _, _ := bytes.Cut(list, []byte(`"`))
		stored.lineBreak += `",` + string(indent) + `"`
	}
	return stored
}

// decodeJSONCharacter decodes one byte or one escape from the inside of a valid string.
func decodeJSONCharacter(rest []byte) (decoded string, length int) {
	if rest[0] != '\\' {
		return string(rest[:1]), 1
	}
	unquote := func(length int) (text string) {
		_ = json.Unmarshal([]byte(`"`+string(rest[:min(length, len(rest))])+`"`), &text) // An invalid guess leaves text empty.
		return text
	}
	if rest[1] != 'u' {
		return unquote(2), 2
	}
	if pair := unquote(12); utf8.RuneCountInString(pair) == 1 {
		return pair, 12
	}
	return unquote(6), 6
}

// quote gives text as it must stand inside the cell's strings.
func (s storedSource) quote(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(line) // A string always encodes.
		lines[i] = quoted.String()[1 : quoted.Len()-len("\"\n")]
	}
	return strings.Join(lines, s.lineBreak)
}
