package lsp

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"
)

const onSave = "onSave"

// preferences are the client's initialization options.
type preferences struct {
	PushDiagnostics bool `json:"pushDiagnostics"`
	// Speculative takes the place of each configuration's key, unless it is nil.
	Speculative *bool `json:"speculative"`
	// Run is onSave to leave edits unchecked until a save.
	Run           string `json:"run"`
	OpenFilesOnly bool   `json:"openFilesOnly"`
	InlayHints    bool   `json:"inlayHints"`
	// Environments holds, by the path of a workspace folder, that of the Python environment chosen for it.
	Environments map[string]string `json:"environments"`
	// Extras says that the client implements gradvet's commands, and wants its status and marks.
	Extras bool `json:"extras"`
	// DiagnosticsInHover says that the client shows a diagnostic, with its trace, above the hover.
	DiagnosticsInHover bool `json:"diagnosticsInHover"`
}

// peer is what the client can do, and wants.
type peer struct {
	preferences
	encoding   encoding
	hoverStyle markup
	// pulls is true if the client asks for diagnostics; they are then never pushed.
	pulls                bool
	refreshesDiagnostics bool
	refreshesLenses      bool
	refreshesHints       bool
	relatedDocuments     bool
	relatedInformation   bool
	followsLinks         bool
	// takesActions is false for a client whose code actions must be commands.
	takesActions   bool
	watchesFiles   bool
	showsProgress  bool
	versionedEdits bool
}

// orZero reads a capability that may be absent.
func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func describePeer(params *protocol.InitializeParams) peer {
	var wants preferences
	// Clients without options send anything from null to an empty array.
	_ = json.Unmarshal(params.InitializationOptions, &wants)
	text, workspace := orZero(params.Capabilities.TextDocument), orZero(params.Capabilities.Workspace)
	pushed, pulled := orZero(text.PublishDiagnostics), orZero(text.Diagnostic)
	can := peer{
		preferences:          wants,
		encoding:             inUTF16,
		hoverStyle:           inPlainText,
		pulls:                text.Diagnostic != nil && !wants.PushDiagnostics,
		refreshesDiagnostics: orZero(orZero(workspace.Diagnostics).RefreshSupport),
		refreshesLenses:      orZero(orZero(workspace.CodeLens).RefreshSupport),
		refreshesHints:       wants.InlayHints && orZero(orZero(workspace.InlayHint).RefreshSupport),
		relatedDocuments:     orZero(pulled.RelatedDocumentSupport),
		relatedInformation:   orZero(pushed.RelatedInformation) || orZero(pulled.RelatedInformation),
		followsLinks:         orZero(pushed.CodeDescriptionSupport) || orZero(pulled.CodeDescriptionSupport),
		takesActions:         orZero(text.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		watchesFiles:         orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		showsProgress:        orZero(orZero(params.Capabilities.Window).WorkDoneProgress),
		versionedEdits:       orZero(orZero(workspace.WorkspaceEdit).DocumentChanges),
	}
	// The formats come in the client's order of preference.
	for _, format := range slices.Backward(orZero(text.Hover).ContentFormat) {
		if style := markup(format); style == inMarkdown || style == inPlainText {
			can.hoverStyle = style
		}
	}
	if slices.Contains(orZero(params.Capabilities.General).PositionEncodings, protocol.PositionEncodingKindUTF8) {
		can.encoding = inUTF8
	}
	return can
}
