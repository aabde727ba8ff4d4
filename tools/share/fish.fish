# Completion for fish. `faultline complete` does the work, so this script never changes.

function __faultline_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l option
    if set -l parts (string match -r '^(--[^=]+)=(.*)' -- "$word")
        set -a words $parts[2]
        set option "$parts[2]="
        set word "$parts[3]"
    end
    for line in ($words[1] complete $words[2..-1] "$word" 2>/dev/null)
        switch $line
            case :files
                __fish_complete_path "$word"
            case :directories
                __fish_complete_directories "$word"
            case :commands
                complete -C "$word"
            case '*'
                echo $line
        end
    end | string replace -r '^(?=.)' -- "$option"
end

complete -c faultline -f -a '(__faultline_complete)'
