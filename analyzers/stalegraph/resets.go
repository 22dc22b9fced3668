package stalegraph

import (
	"regexp"
	"slices"
	"strings"

	"gradvet/internal/analysis"
	"gradvet/internal/event"
	"gradvet/internal/site"
	"gradvet/internal/source"
	"gradvet/internal/syntax"
)

// resetElsewhere reports whether the file offers a way to reset the holder, beyond its one initialisation.
func resetElsewhere(store *site.Store) bool {
	storing, text := store.At.Function, store.At.File.Text
	return storing != nil && resetsIn(text[:storing.Start], store)+resetsIn(text[storing.End:], store) > 1 || len(resetters(store)) > 0
}

// mayBeResetUnseen reports whether code that was not followed may reset the holder between two moments.
func mayBeResetUnseen(pass *analysis.Pass, store *site.Store, from, to event.Moment) bool {
	methods := resetters(store)
	for callback := range event.Of[event.Callback](pass.Log) {
		if mayReset(callback.Body, store, methods) {
			return true
		}
	}
	attribute, ok := store.Holder.(*syntax.Attribute)
	if !ok {
		return false
	}
	if slices.ContainsFunc(methods, func(method string) bool { return pass.MayCall(method, from, to) }) {
		return true
	}
	for touched := range event.Of[event.UnknownTouched](pass.Log) {
		if from.Clock < touched.Clock && touched.Clock < to.Clock && (touched.Name == attribute.Name || slices.Contains(methods, touched.Name)) {
			return true
		}
	}
	return false
}

// mayReset reports whether a function, other than those that led to the store, assigns or clears something of the holder's name.
func mayReset(body source.Span, store *site.Store, resetters []string) bool {
	for call := store.At; call != nil; call = call.Caller {
		if at := call.Span(); body.File == at.File && body.Start <= at.Start && at.End <= body.End {
			return false
		}
	}
	holder := store.Holder.Extent().In(store.At.File).Text()
	name := regexp.QuoteMeta(holder[strings.LastIndexByte(holder, '.')+1:])
	resets := `\b` + name + `(\s*=[^=]|\.clear\(|\.detach_\()|setattr\([^,]*,\s*["']` + name + `["']`
	for _, method := range resetters {
		resets += `|\.` + regexp.QuoteMeta(method) + `\(`
	}
	matches, _ := regexp.MatchString(resets, body.Text())
	return matches
}

// resetters names the other methods of the storing class that reset the holder, and need no arguments.
func resetters(store *site.Store) (names []string) {
	storing := store.At.Function
	if storing == nil || storing.Class == nil {
		return nil
	}
	for _, member := range storing.Class.Body {
		definition, ok := member.(*syntax.FunctionDef)
		if !ok || definition.Function == storing || definition.Function.Name == "__init__" {
			continue
		}
		method := definition.Function
		needsNoArguments := len(method.Params) == 1 || len(method.Params) > 1 && method.Params[1].Default != nil
		if needsNoArguments && resetsIn(method.BodyRange.In(store.At.File).Text(), store) > 0 {
			names = append(names, method.Name)
		}
	}
	return names
}

func resetsIn(text string, store *site.Store) (count int) {
	holder := store.Holder.Extent().In(store.At.File).Text()
	for _, reset := range []string{holder + " = ", holder + ": ", holder + ".clear(", holder + ".detach_(", "del " + holder} {
		count += strings.Count(text, reset)
	}
	return count
}
