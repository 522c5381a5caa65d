package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (*completionCommand) Help() string {
	return examples(
		"source <(g1refine completion bash)",
		`g1refine completion zsh > "${fpath[1]}/_g1refine"`,
		"g1refine completion fish > ~/.config/fish/completions/g1refine.fish",
	)
}

// Run writes the script from the command line's own model, so the two cannot differ.
func (c *completionCommand) Run(a *app, parsed *kong.Context) error {
	script := map[string]func(*kong.Node) string{"bash": bashCompletion, "zsh": zshCompletion, "fish": fishCompletion}[c.Shell]
	_, err := io.WriteString(a.stdout, script(parsed.Model.Node))
	return err
}

func commandNames(root *kong.Node) string {
	names := make([]string, len(root.Children))
	for i, command := range root.Children {
		names[i] = command.Name
	}
	return strings.Join(names, " ")
}

func flagsOf(command *kong.Node) []*kong.Flag {
	return slices.Concat(command.Flags, command.Parent.Flags)
}

func choicesOf(value *kong.Value) string { return strings.ReplaceAll(value.Enum, ",", " ") }

// wordCases returns shell case branches that set $offers from "$command:$previous".
func wordCases(root *kong.Node) string {
	var b strings.Builder
	for _, command := range root.Children {
		var names []string
		for _, flag := range flagsOf(command) {
			if names = append(names, "--"+flag.Name); flag.Enum != "" {
				fmt.Fprintf(&b, "    %s:--%s) offers='%s' ;;\n", command.Name, flag.Name, choicesOf(flag.Value))
			}
		}
		if len(command.Positional) > 0 && command.Positional[0].Enum != "" {
			fmt.Fprintf(&b, "    %[1]s:%[1]s) offers='%s' ;;\n", command.Name, choicesOf(command.Positional[0]))
		}
		fmt.Fprintf(&b, "    %s:*) flags='%s' ;;\n", command.Name, strings.Join(names, " "))
	}
	return b.String()
}

func bashCompletion(root *kong.Node) string {
	return fmt.Sprintf(`_g1refine() {
  local current=${COMP_WORDS[COMP_CWORD]} commands='%s' command=summary word offers flags
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ " $commands " == *" $word "* ]]; then command=$word; break; fi
  done
  case $command:${COMP_WORDS[COMP_CWORD-1]} in
%s  esac
  if [[ $current == -* ]]; then offers=$flags; elif ((COMP_CWORD == 1)); then offers=$commands; fi
  COMPREPLY=($(compgen -W "$offers" -- "$current"))
}
complete -o default -F _g1refine g1refine
`, commandNames(root), wordCases(root))
}

func zshCompletion(root *kong.Node) string {
	return fmt.Sprintf(`#compdef g1refine
_g1refine() {
  local names='%s' command=summary word offers flags
  for word in "${(@)words[2,CURRENT-1]}"; do
    if [[ " $names " == *" $word "* ]]; then command=$word; break; fi
  done
  case $command:${words[CURRENT-1]} in
%s  esac
  if [[ $PREFIX == -* ]]; then offers=$flags; elif ((CURRENT == 2)); then compadd -- ${=names}; fi
  if [[ -n $offers ]]; then compadd -- ${=offers}; else _files; fi
}
if [[ ${funcstack[1]} == _g1refine ]]; then _g1refine; else compdef _g1refine g1refine; fi
`, commandNames(root), wordCases(root))
}

func fishCompletion(root *kong.Node) string {
	quote := func(text string) string { return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'" }
	var b strings.Builder
	for _, command := range root.Children {
		fmt.Fprintf(&b, "complete -c g1refine -n __fish_use_subcommand -a %s -d %s\n", command.Name, quote(command.Help))
		condition := "__fish_seen_subcommand_from " + command.Name
		if command == root.DefaultCmd {
			condition += "; or not __fish_seen_subcommand_from " + commandNames(root)
		}
		lead := "complete -c g1refine -n " + quote(condition)
		for _, flag := range flagsOf(command) {
			fmt.Fprintf(&b, "%s -l %s -d %s", lead, flag.Name, quote(flag.Help))
			if flag.Enum != "" {
				b.WriteString(" -x -a " + quote(choicesOf(flag.Value)))
			} else if !flag.IsBool() {
				b.WriteString(" -r")
			}
			b.WriteString("\n")
		}
		if len(command.Positional) > 0 && command.Positional[0].Enum != "" {
			fmt.Fprintf(&b, "%s -x -a %s\n", lead, quote(choicesOf(command.Positional[0])))
		}
	}
	return b.String()
}
