package syntax

import (
	"slices"
	"sync"
	"time"
)

const (
	// parseTimeout is wall time, so it is far above what maxShapeBytes of sound code takes.
	parseTimeout = 4 * time.Second
	// Long shapes seldom come again.
	maxCachedShape = 256
	maxCachedCells = 1 << 20
)

// shapeCache remembers tree-sitter's nodes for each shape that parses. It has no bearing on results.
type shapeCache struct {
	mutex sync.RWMutex
	nodes map[string]siblings
	cells int
}

var knownShapes shapeCache

// parse sets the nodes of the outline's clauses.
func (cache *shapeCache) parse(o *outline) error {
	var missing []*clause
	cache.mutex.RLock()
	for i := range o.clauses {
		if c := &o.clauses[i]; c.hasShape() {
			if c.nodes = cache.nodes[string(o.shapeOf(c))]; c.nodes == nil {
				missing = append(missing, c)
			}
		}
	}
	cache.mutex.RUnlock()
	if len(missing) == 0 {
		return nil
	}

	var shapes []string
	parsed := make(map[string]siblings, len(missing))
	for _, c := range missing {
		if _, seen := parsed[string(o.shapeOf(c))]; !seen {
			shape := string(o.shapeOf(c))
			shapes, parsed[shape] = append(shapes, shape), nil
		}
	}
	for len(shapes) > 0 {
		count := 0
		for size := 0; count < len(shapes) && size < maxShapeBytes; count++ {
			size += len(shapes[count])
		}
		if err := parseShapes(shapes[:count], parsed, time.Now().Add(parseTimeout)); err != nil {
			return err
		}
		shapes = shapes[count:]
	}
	for _, c := range missing {
		c.nodes = parsed[string(o.shapeOf(c))]
	}
	cache.remember(parsed)
	return nil
}

func (cache *shapeCache) remember(parsed map[string]siblings) {
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	if cache.nodes == nil || cache.cells > maxCachedCells {
		cache.nodes, cache.cells = map[string]siblings{}, 0
	}
	for shape, nodes := range parsed {
		if nodes != nil && len(shape) <= maxCachedShape {
			cache.nodes[shape] = slices.Clone(nodes)
			cache.cells += len(nodes)
		}
	}
}

// parseShapes parses the shapes as the lines of one text, and each alone if that fails.
func parseShapes(shapes []string, parsed map[string]siblings, deadline time.Time) error {
	var text []byte
	for _, shape := range shapes {
		text = append(append(text, shape...), '\n')
	}
	root, err := runTreeSitter(text, deadline)
	if err != nil || root != nil && distribute(root.children(), shapes, parsed) || len(shapes) == 1 {
		return err
	}
	for i := range shapes {
		if err := parseShapes(shapes[i:i+1], parsed, deadline); err != nil {
			return err
		}
	}
	return nil
}

// distribute gives each shape its statements. It fails if one runs into
// the next line, which the grammar allows after `x =` and after some sound lines too.
func distribute(statements siblings, shapes []string, parsed map[string]siblings) bool {
	var start int32
	for _, shape := range shapes {
		length := int32(len(shape))
		size := 0
		for ; size < len(statements) && statements[size].start < start+length; size += int(statements[size].size) {
			if statements[size].end > start+length+1 {
				return false
			}
		}
		if size == 0 {
			return false
		}
		own := statements[:size]
		for i := range own {
			own[i].start, own[i].end = min(own[i].start-start, length), min(own[i].end-start, length)
		}
		parsed[shape], statements, start = own, statements[size:], start+length+1
	}
	return true
}
