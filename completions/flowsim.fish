# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_flowsim_global_optspecs
    string join \n h/help V/version
end

function __fish_flowsim_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_flowsim_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_flowsim_using_subcommand
    set -l cmd (__fish_flowsim_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c flowsim -n "__fish_flowsim_needs_command" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_needs_command" -s V -l version -d 'Print version'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "run" -d 'Simulate a model, and print its statistics'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "sample" -d 'Draw values from a distribution, one a line'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "check" -d 'Validate a model, say what it does, and estimate its loads without running it'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "sweep" -d 'Run scenarios or a grid of settings, and compare them'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "optimize" -d 'Search for the best settings that meet some requirements; the winner is the first row'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "merge" -d 'Join the shards of a study, and print its statistics'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "fit" -d 'Fit distributions to measured times, and print a value to paste into a model'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "arrivals" -d 'Turn timestamps or counts into a schedule to paste into a model'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "new" -d 'Print a model to start from'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "schema" -d 'Print a JSON Schema of the model file, for editors'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "completions" -d 'Print a script that completes flowsim\'s commands in a shell'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "man" -d 'Print the manual page, with every command in it'
complete -c flowsim -n "__fish_flowsim_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l scenario -d 'Apply one of the model\'s scenarios' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l seed -d 'Any text, used as typed [default: the model\'s]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l until -d 'The end of the run, warm-up included, such as 480 or 8h' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l warmup -d 'When statistics begin; `auto` chooses from pilot runs' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l set -d 'Change a param, or a path such as drill.servers; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -s j -l jobs -d 'How many threads to use [default: all cores]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l max-entities -d 'Stop a run in which more entities than this are alive at once' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -s n -l replications -d 'How many independent runs to make [default: the model\'s, or 1]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l replication -d 'Run only this replication' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l precision -d 'Add replications until the interval is this tight: 2% of the mean, or a half-width such as 0.5' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l on -d 'The figure that must be that precise; repeatable [default: system.time_mean]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l max-replications -d 'The most replications that --precision makes' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l batches -d 'Get intervals from one long run, cut into this many batches' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l confidence -d 'The level of the intervals' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l format -d 'How to print results [default: table on a terminal, else csv]' -r -f -a "table\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l per-replication -d 'Write each replication\'s figures as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l series -d 'Write queues, work in progress, utilization, waits and throughput by period as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l report -d 'Write a report as one HTML page, or the statistics as xlsx' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l out -d 'Keep all results in a folder; an interrupted study goes on from there' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l log -d 'Write the whole progress log of the first replication' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l trace -d 'Write a CSV row for each event' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l entities -d 'Write a CSV row for each entity, unfinished ones too' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l levels -d 'Write the share of time at each occupancy as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l every -d 'The length of the periods of --series [default: a hundredth of the run]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l shard -d 'Do the I-th of N parts of the study, for `flowsim merge` to join' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l slurm -d 'Submit N parts to Slurm as a job array, and then the merge' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -s q -l quiet -d 'Show no progress log and no progress bar'
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l full -d 'On a terminal, list every figure in place of the summary'
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l summary -d 'Print the summary, even into a pipe or a file'
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -l force -d 'Replace a different study in the --out folder'
complete -c flowsim -n "__fish_flowsim_using_subcommand run" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -s n -l count -d 'How many values to draw' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l seed -d 'Any text; a model\'s seed and key give what that stream gives in a run' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l key -d 'The stream\'s key, such as drill.time' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l replication -d 'The replication whose stream to draw from' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l format -d 'How to print results [default: table on a terminal, else csv]' -r -f -a "table\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l value -d 'For const' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l mean -d 'For exp, erlang, normal, lognormal and poisson' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l sd -d 'For normal and lognormal' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l min -d 'For uniform, tri, pert and beta' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l mode -d 'For tri and pert' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l max -d 'For uniform, tri, pert and beta' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l k -d 'For erlang: the number of stages' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l shape -d 'For weibull and gamma' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l scale -d 'For weibull and gamma' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l alpha -d 'For beta' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l beta -d 'For beta' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l n -d 'For binomial: the number of trials' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l p -d 'For binomial and geometric: the chance of success' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l values -d 'For discrete, empirical and sequence: numbers with commas between' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l weights -d 'For discrete: a weight for each value' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l shift -d 'Added to every value' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l summary -d 'Print the sample\'s statistics beside the distribution\'s own'
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l plot -d 'Draw a histogram'
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -l negative -d 'For normal: keep negative values'
complete -c flowsim -n "__fish_flowsim_using_subcommand sample" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand check" -l scenario -d 'Apply one of the model\'s scenarios' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand check" -l set -d 'Change a param, or a path such as drill.servers; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand check" -l format -d 'How to print results [default: table on a terminal, else csv]' -r -f -a "table\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand check" -l dot -d 'Print the flow graph for Graphviz instead'
complete -c flowsim -n "__fish_flowsim_using_subcommand check" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l vary -d 'A setting and its values: a,b,c or a..b or a..b:step; repeat it for a grid' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l design -d 'A table with a column for each setting and a row for each scenario' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l scenario -d 'Run only these of the model\'s scenarios, of which `base` is the model itself; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l compare -d 'Print each scenario\'s paired difference from the first, in this figure' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l seed -d 'Any text, used as typed [default: the model\'s]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l until -d 'The end of the run, warm-up included, such as 480 or 8h' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l warmup -d 'When statistics begin; `auto` chooses from pilot runs' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l set -d 'Change a param, or a path such as drill.servers; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -s j -l jobs -d 'How many threads to use [default: all cores]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l max-entities -d 'Stop a run in which more entities than this are alive at once' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -s n -l replications -d 'How many independent runs to make [default: the model\'s, or 1]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l replication -d 'Run only this replication' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l precision -d 'Add replications until the interval is this tight: 2% of the mean, or a half-width such as 0.5' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l on -d 'The figure that must be that precise; repeatable [default: system.time_mean]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l max-replications -d 'The most replications that --precision makes' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l batches -d 'Get intervals from one long run, cut into this many batches' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l confidence -d 'The level of the intervals' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l format -d 'How to print results [default: table on a terminal, else csv]' -r -f -a "table\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l per-replication -d 'Write each replication\'s figures as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l series -d 'Write queues, work in progress, utilization, waits and throughput by period as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l report -d 'Write a report as one HTML page, or the statistics as xlsx' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l out -d 'Keep all results in a folder; an interrupted study goes on from there' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l log -d 'Write the whole progress log of the first replication' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l trace -d 'Write a CSV row for each event' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l entities -d 'Write a CSV row for each entity, unfinished ones too' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l levels -d 'Write the share of time at each occupancy as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l every -d 'The length of the periods of --series [default: a hundredth of the run]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l shard -d 'Do the I-th of N parts of the study, for `flowsim merge` to join' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l slurm -d 'Submit N parts to Slurm as a job array, and then the merge' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l dates -d 'The order in dates such as 03/04/2026' -r -f -a "dmy\t''
mdy\t''
ymd\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l decimal -d 'The decimal mark in numbers such as 1,234' -r -f -a "point\t''
comma\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l colons -d 'The meaning of cells such as 12:30' -r -f -a "h:mm\t''
m:ss\t''
clock\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l epoch -d 'What times that are plain numbers count from, if they stand for dates' -r -f -a "excel\t''
unix\t''
unix-ms\t''
compact\t''
none\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l separator -d 'What separates cells: comma, semicolon, tab, pipe, space, or any one character' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l header -d 'The row that holds the column names, or `none`' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l sheet -d 'A workbook\'s sheet, by name or number' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l encoding -d 'The encoding of text that is not UTF-8, such as windows-1252' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l fill -d 'A column whose empty cells stand for the value above, or `none`; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l ignore -d 'A column to leave out; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l rename -d 'A new name for a column; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -s q -l quiet -d 'Show no progress log and no progress bar'
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l full -d 'On a terminal, list every figure in place of the summary'
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l summary -d 'Print the summary, even into a pipe or a file'
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -l force -d 'Replace a different study in the --out folder'
complete -c flowsim -n "__fish_flowsim_using_subcommand sweep" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l seed -d 'Any text, used as typed [default: the model\'s]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l until -d 'The end of the run, warm-up included, such as 480 or 8h' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l warmup -d 'When statistics begin; `auto` chooses from pilot runs' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l set -d 'Change a param, or a path such as drill.servers; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l scenario -d 'Start from one of the model\'s scenarios' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l vary -d 'A setting and its values: a,b,c or a..b or a..b:step; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l minimize -d 'An expression of settings, params and statistics, to make small' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l maximize -d 'An expression of settings, params and statistics, to make large' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l require -d 'A comparison that must hold on average; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -s n -l replications -d 'The replications that every contender gets' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l max-replications -d 'The most replications for any one candidate' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l budget -d 'About how many replications the search may make in all' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l tolerance -d 'A difference in the objective that is too small to matter' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l confidence -d 'The level of the intervals and of the selection' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -s j -l jobs -d 'How many threads to use [default: all cores]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l max-entities -d 'Stop a run in which more entities than this are alive at once' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l format -d 'How to print results [default: table on a terminal, else csv]' -r -f -a "table\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l report -d 'Write a report as one HTML page' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l out -d 'Keep the runs and the result in a folder; an interrupted search goes on from there' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -s q -l quiet -d 'Show no progress log and no progress bar'
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -l force -d 'Replace a different study in the --out folder'
complete -c flowsim -n "__fish_flowsim_using_subcommand optimize" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l compare -d 'Print each scenario\'s paired difference from the first, in this figure' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l confidence -d 'The level of the intervals [default: the study\'s]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l format -d 'How to print results [default: table on a terminal, else csv]' -r -f -a "table\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l per-replication -d 'Write each replication\'s figures as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l series -d 'Write queues, work in progress, utilization, waits and throughput by period as CSV' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l report -d 'Write a report as one HTML page, or the statistics as xlsx' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l out -d 'Keep all results in a folder; an interrupted study goes on from there' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l full -d 'On a terminal, list every figure in place of the summary'
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l summary -d 'Print the summary, even into a pipe or a file'
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -l force -d 'Replace a different study in the --out folder'
complete -c flowsim -n "__fish_flowsim_using_subcommand merge" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l column -d 'The column of values, by name or number; needless if there is only one' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l start -d 'Fit the time from this column to --end' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l end -d 'Fit the time from --start to this column' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l time -d 'The column that says when each row happened, for --lifecycle or --gaps' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l case -d 'The column that a start and its end have in common, or several with commas between' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l lifecycle -d 'Fit the time from a row that says `start` in this column to the case\'s that says `end`' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l states -d 'The words for a start and for an end in --lifecycle, if they are not the usual ones' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l open -d 'Count only these hours, such as \'Mon-Fri 08:00-16:00\'; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l closed -d 'Leave out these hours too, such as a break at 12:00-12:30; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l unit -d 'The model\'s time unit (s, min, h or d), in which to give durations as plain numbers' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l resamples -d 'How many resamples each p-value rests on' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l seed -d 'The seed of the resamples' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l report -d 'Write a report with histograms and Q-Q plots as one HTML page, or the results as xlsx' -r -F
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l format -d 'How to print results [default: table on a terminal, else csv]' -r -f -a "table\t''
toml\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l where -d 'Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l by -d 'Give a result for each value in this column, or for each combination in several' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l date -d 'The column of dates, where the times have only the time of day; for --start and --end, two' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l dates -d 'The order in dates such as 03/04/2026' -r -f -a "dmy\t''
mdy\t''
ymd\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l decimal -d 'The decimal mark in numbers such as 1,234' -r -f -a "point\t''
comma\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l colons -d 'The meaning of cells such as 12:30' -r -f -a "h:mm\t''
m:ss\t''
clock\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l epoch -d 'What times that are plain numbers count from, if they stand for dates' -r -f -a "excel\t''
unix\t''
unix-ms\t''
compact\t''
none\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l separator -d 'What separates cells: comma, semicolon, tab, pipe, space, or any one character' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l header -d 'The row that holds the column names, or `none`' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l sheet -d 'A workbook\'s sheet, by name or number' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l encoding -d 'The encoding of text that is not UTF-8, such as windows-1252' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l fill -d 'A column whose empty cells stand for the value above, or `none`; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l ignore -d 'A column to leave out; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l rename -d 'A new name for a column; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l gaps -d 'Fit the time from each row to the next, or from each end to the next start'
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -l plot -d 'Draw the best fit on standard error, where the results are CSV or JSON'
complete -c flowsim -n "__fish_flowsim_using_subcommand fit" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l time -l column -d 'The column of times, by name or number; needless if there is only one' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l count -d 'The column of counts, each for the period that starts at its row\'s time; or `none`' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l block -d 'How long each rate lasts [default: 1h]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l cycle -d 'How soon the pattern repeats, such as 7d, or `none` [default: 1d]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l period -d 'The time that each count covers [default: the step between rows]' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l unit -d 'The unit of times that are plain numbers: s, min, h or d' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l empty-days -d 'What a day with no timestamps means' -r -f -a "auto\t'No data, unless chance explains it'
skip\t'No data'
count\t'No arrivals'"
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l format -d 'How to print results [default: table on a terminal, else toml]' -r -f -a "table\t''
toml\t''
csv\t''
json\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l where -d 'Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l by -d 'Give a result for each value in this column, or for each combination in several' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l date -d 'The column of dates, where the times have only the time of day; for --start and --end, two' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l dates -d 'The order in dates such as 03/04/2026' -r -f -a "dmy\t''
mdy\t''
ymd\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l decimal -d 'The decimal mark in numbers such as 1,234' -r -f -a "point\t''
comma\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l colons -d 'The meaning of cells such as 12:30' -r -f -a "h:mm\t''
m:ss\t''
clock\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l epoch -d 'What times that are plain numbers count from, if they stand for dates' -r -f -a "excel\t''
unix\t''
unix-ms\t''
compact\t''
none\t''"
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l separator -d 'What separates cells: comma, semicolon, tab, pipe, space, or any one character' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l header -d 'The row that holds the column names, or `none`' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l sheet -d 'A workbook\'s sheet, by name or number' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l encoding -d 'The encoding of text that is not UTF-8, such as windows-1252' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l fill -d 'A column whose empty cells stand for the value above, or `none`; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l ignore -d 'A column to leave out; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -l rename -d 'A new name for a column; repeatable' -r
complete -c flowsim -n "__fish_flowsim_using_subcommand arrivals" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c flowsim -n "__fish_flowsim_using_subcommand new" -l list -d 'Name the examples'
complete -c flowsim -n "__fish_flowsim_using_subcommand new" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand schema" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand completions" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand man" -s h -l help -d 'Print help'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "run" -d 'Simulate a model, and print its statistics'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "sample" -d 'Draw values from a distribution, one a line'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "check" -d 'Validate a model, say what it does, and estimate its loads without running it'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "sweep" -d 'Run scenarios or a grid of settings, and compare them'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "optimize" -d 'Search for the best settings that meet some requirements; the winner is the first row'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "merge" -d 'Join the shards of a study, and print its statistics'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "fit" -d 'Fit distributions to measured times, and print a value to paste into a model'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "arrivals" -d 'Turn timestamps or counts into a schedule to paste into a model'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "new" -d 'Print a model to start from'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "schema" -d 'Print a JSON Schema of the model file, for editors'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "completions" -d 'Print a script that completes flowsim\'s commands in a shell'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "man" -d 'Print the manual page, with every command in it'
complete -c flowsim -n "__fish_flowsim_using_subcommand help; and not __fish_seen_subcommand_from run sample check sweep optimize merge fit arrivals new schema completions man help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
