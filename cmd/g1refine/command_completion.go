package main

import (
	"io"

	"github.com/alecthomas/kong"
	kongcompletion "github.com/jotaen/kong-completion"
	"github.com/posener/complete"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"The shell: bash, zsh or fish."`
}

func (*completionCommand) Help() string {
	return examples(
		"source <(g1refine completion bash)",
		`g1refine completion zsh > "${fpath[1]}/_g1refine"`,
		"g1refine completion fish > ~/.config/fish/completions/g1refine.fish",
	)
}

// completionScripts make the shell run g1refine with the line typed so far in COMP_LINE, for [answerShell] to answer.
// The scripts of kong-completion are not used: they fix the binary's current path, cannot be saved in zsh's fpath,
// and keep fish from offering files.
var completionScripts = map[string]string{
	"bash": `_g1refine() { COMPREPLY=($(COMP_LINE=${COMP_LINE:0:COMP_POINT} "${1/#\~/$HOME}")); }
complete -o default -F _g1refine g1refine
`,
	"zsh": `#compdef g1refine
_g1refine() { compset -P '-*='; compadd -- $(COMP_LINE="${words[1,CURRENT]}" ${~words[1]}) || _files }
if [[ ${funcstack[1]} == _g1refine ]]; then _g1refine; else compdef _g1refine g1refine; fi
`,
	"fish": `complete -c g1refine -a '(commandline -ct | string match -r "^-.*=|^")(env COMP_LINE=(commandline -cp) (commandline -opc)[1])'
`,
}

func (c *completionCommand) Run(a *app) error {
	_, err := io.WriteString(a.stdout, completionScripts[c.Shell])
	return err
}

// answerShell prints the words that may come next, if a completion script is asking.
func answerShell(parser *kong.Kong) (isAnswered bool, err error) {
	words, err := kongcompletion.Command(parser)
	if err != nil {
		return false, err
	}
	// The default command's flags may come without its name.
	words.Flags = words.Sub[parser.Model.DefaultCmd.Name].GlobalFlags
	completer := complete.New(parser.Model.Name, words)
	completer.Out = parser.Stdout
	return completer.Complete(), nil
}
