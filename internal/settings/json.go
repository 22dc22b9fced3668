package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"gradvet/internal/source"
)

var errAfterJSON = errors.New("text follows the JSON value")

type jsonReader struct {
	*json.Decoder
	file *source.File
}

func parseJSON(file *source.File) (*Value, error) {
	if len(file.Text) > maxFileBytes {
		return nil, errTooLarge
	}
	r := jsonReader{json.NewDecoder(strings.NewReader(file.Text)), file}
	r.UseNumber()
	root, err := r.value(r.nextOffset(), 0)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	} else if err == nil {
		if _, err = r.Token(); errors.Is(err, io.EOF) {
			return root, nil
		}
		err = errAfterJSON
	}
	return nil, fmt.Errorf("json: line %d: %w", file.Position(int(r.InputOffset())).Line, err)
}

func (r jsonReader) nextOffset() int {
	return len(r.file.Text) - len(strings.TrimLeft(r.file.Text[r.InputOffset():], ", \t\r\n"))
}

// value reads a value whose key, if it has one, starts at the given offset.
func (r jsonReader) value(start, depth int) (*Value, error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	at := FirstLine(r.file, start, int(r.InputOffset()))
	switch token := token.(type) {
	case nil:
		return &Value{Kind: Null, At: at}, nil
	case bool:
		return &Value{Kind: Bool, Bool: token, At: at}, nil
	case string:
		return &Value{Kind: String, String: token, At: at}, nil
	case json.Number:
		if number, ok := parseNumber(string(token), 10, at); ok {
			return number, nil
		}
	case json.Delim:
		return r.container(token == '{', at, depth)
	}
	return &Value{At: at}, nil
}

func (r jsonReader) container(isObject bool, at source.Span, depth int) (*Value, error) {
	var entries mapBuilder
	var items []*Value
	for r.More() {
		start := r.nextOffset()
		var key json.Token
		var err error
		if isObject {
			if key, err = r.Token(); err != nil {
				return nil, err
			}
		}
		value, err := r.value(start, depth+1)
		if err != nil {
			return nil, err
		}
		if name, ok := key.(string); ok {
			entries.set(name, value)
		} else {
			items = append(items, value)
		}
	}
	if _, err := r.Token(); err != nil {
		return nil, err
	}
	if isObject {
		return entries.build(at), nil
	}
	return &Value{Kind: List, Items: items, At: at}, nil
}
