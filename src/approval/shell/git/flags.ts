// The harmless flags that several of git's subcommands share.

export const DIFF = `-abpRsuwWz -BCMU[=] -GS= --patch --no-patch --raw --numstat --shortstat --summary --compact-summary
  --name-only --name-status --check --exit-code --quiet --minimal --patience --histogram --text --binary --full-index
  --no-color --no-prefix --no-renames --no-ext-diff --no-textconv --function-context --ignore-all-space
  --ignore-space-change --ignore-space-at-eol --ignore-blank-lines --ignore-cr-at-eol --stat[=] --dirstat[=]
  --unified[=] --color[=] --color-words[=] --color-moved[=] --word-diff[=] --find-renames[=] --find-copies[=]
  --relative[=] --abbrev[=] --ignore-submodules[=] --diff-filter= --output=write`;

export const HISTORY = `-EFgi -NUM -n= --all --oneline --graph --reverse --merges --no-merges --first-parent --left-right
  --cherry-pick --topo-order --date-order --ancestry-path --full-history --parents --abbrev-commit --no-decorate
  --simplify-by-decoration --relative-date --all-match --invert-grep --regexp-ignore-case --no-walk[=] --branches[=]
  --tags[=] --remotes[=] --decorate[=] --pretty[=] --format[=] --date= --max-count= --skip= --since= --after= --until=
  --before= --author= --committer= --grep=`;

export const REFS =
  '--contains[=] --no-contains[=] --merged[=] --no-merged[=] --points-at= --sort= --format= --color[=]';
