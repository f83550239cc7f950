
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'flowsim' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'flowsim'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'flowsim' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Simulate a model, and print its statistics')
            [CompletionResult]::new('sample', 'sample', [CompletionResultType]::ParameterValue, 'Draw values from a distribution, one a line')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Validate a model, say what it does, and estimate its loads without running it')
            [CompletionResult]::new('sweep', 'sweep', [CompletionResultType]::ParameterValue, 'Run scenarios or a grid of settings, and compare them')
            [CompletionResult]::new('optimize', 'optimize', [CompletionResultType]::ParameterValue, 'Search for the best settings that meet some requirements; the winner is the first row')
            [CompletionResult]::new('merge', 'merge', [CompletionResultType]::ParameterValue, 'Join the shards of a study, and print its statistics')
            [CompletionResult]::new('fit', 'fit', [CompletionResultType]::ParameterValue, 'Fit distributions to measured times, and print a value to paste into a model')
            [CompletionResult]::new('arrivals', 'arrivals', [CompletionResultType]::ParameterValue, 'Turn timestamps or counts into a schedule to paste into a model')
            [CompletionResult]::new('new', 'new', [CompletionResultType]::ParameterValue, 'Print a model to start from')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print a JSON Schema of the model file, for editors')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a script that completes flowsim''s commands in a shell')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the manual page, with every command in it')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'flowsim;run' {
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'Apply one of the model''s scenarios')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Any text, used as typed [default: the model''s]')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'The end of the run, warm-up included, such as 480 or 8h')
            [CompletionResult]::new('--warmup', '--warmup', [CompletionResultType]::ParameterName, 'When statistics begin; `auto` chooses from pilot runs')
            [CompletionResult]::new('--set', '--set', [CompletionResultType]::ParameterName, 'Change a param, or a path such as drill.servers; repeatable')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to use [default: all cores]')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'How many threads to use [default: all cores]')
            [CompletionResult]::new('--max-entities', '--max-entities', [CompletionResultType]::ParameterName, 'Stop a run in which more entities than this are alive at once')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'How many independent runs to make [default: the model''s, or 1]')
            [CompletionResult]::new('--replications', '--replications', [CompletionResultType]::ParameterName, 'How many independent runs to make [default: the model''s, or 1]')
            [CompletionResult]::new('--replication', '--replication', [CompletionResultType]::ParameterName, 'Run only this replication')
            [CompletionResult]::new('--precision', '--precision', [CompletionResultType]::ParameterName, 'Add replications until the interval is this tight: 2% of the mean, or a half-width such as 0.5')
            [CompletionResult]::new('--on', '--on', [CompletionResultType]::ParameterName, 'The figure that must be that precise; repeatable [default: system.time_mean]')
            [CompletionResult]::new('--max-replications', '--max-replications', [CompletionResultType]::ParameterName, 'The most replications that --precision makes')
            [CompletionResult]::new('--batches', '--batches', [CompletionResultType]::ParameterName, 'Get intervals from one long run, cut into this many batches')
            [CompletionResult]::new('--confidence', '--confidence', [CompletionResultType]::ParameterName, 'The level of the intervals')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else csv]')
            [CompletionResult]::new('--per-replication', '--per-replication', [CompletionResultType]::ParameterName, 'Write each replication''s figures as CSV')
            [CompletionResult]::new('--series', '--series', [CompletionResultType]::ParameterName, 'Write queues, work in progress, utilization, waits and throughput by period as CSV')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Write a report as one HTML page, or the statistics as xlsx')
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Keep all results in a folder; an interrupted study goes on from there')
            [CompletionResult]::new('--log', '--log', [CompletionResultType]::ParameterName, 'Write the whole progress log of the first replication')
            [CompletionResult]::new('--trace', '--trace', [CompletionResultType]::ParameterName, 'Write a CSV row for each event')
            [CompletionResult]::new('--entities', '--entities', [CompletionResultType]::ParameterName, 'Write a CSV row for each entity, unfinished ones too')
            [CompletionResult]::new('--levels', '--levels', [CompletionResultType]::ParameterName, 'Write the share of time at each occupancy as CSV')
            [CompletionResult]::new('--every', '--every', [CompletionResultType]::ParameterName, 'The length of the periods of --series [default: a hundredth of the run]')
            [CompletionResult]::new('--shard', '--shard', [CompletionResultType]::ParameterName, 'Do the I-th of N parts of the study, for `flowsim merge` to join')
            [CompletionResult]::new('--slurm', '--slurm', [CompletionResultType]::ParameterName, 'Submit N parts to Slurm as a job array, and then the merge')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no progress log and no progress bar')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no progress log and no progress bar')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'On a terminal, list every figure in place of the summary')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print the summary, even into a pipe or a file')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Replace a different study in the --out folder')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;sample' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'How many values to draw')
            [CompletionResult]::new('--count', '--count', [CompletionResultType]::ParameterName, 'How many values to draw')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Any text; a model''s seed and key give what that stream gives in a run')
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'The stream''s key, such as drill.time')
            [CompletionResult]::new('--replication', '--replication', [CompletionResultType]::ParameterName, 'The replication whose stream to draw from')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else csv]')
            [CompletionResult]::new('--value', '--value', [CompletionResultType]::ParameterName, 'For const')
            [CompletionResult]::new('--mean', '--mean', [CompletionResultType]::ParameterName, 'For exp, erlang, normal, lognormal and poisson')
            [CompletionResult]::new('--sd', '--sd', [CompletionResultType]::ParameterName, 'For normal and lognormal')
            [CompletionResult]::new('--min', '--min', [CompletionResultType]::ParameterName, 'For uniform, tri, pert and beta')
            [CompletionResult]::new('--mode', '--mode', [CompletionResultType]::ParameterName, 'For tri and pert')
            [CompletionResult]::new('--max', '--max', [CompletionResultType]::ParameterName, 'For uniform, tri, pert and beta')
            [CompletionResult]::new('--k', '--k', [CompletionResultType]::ParameterName, 'For erlang: the number of stages')
            [CompletionResult]::new('--shape', '--shape', [CompletionResultType]::ParameterName, 'For weibull and gamma')
            [CompletionResult]::new('--scale', '--scale', [CompletionResultType]::ParameterName, 'For weibull and gamma')
            [CompletionResult]::new('--alpha', '--alpha', [CompletionResultType]::ParameterName, 'For beta')
            [CompletionResult]::new('--beta', '--beta', [CompletionResultType]::ParameterName, 'For beta')
            [CompletionResult]::new('--n', '--n', [CompletionResultType]::ParameterName, 'For binomial: the number of trials')
            [CompletionResult]::new('--p', '--p', [CompletionResultType]::ParameterName, 'For binomial and geometric: the chance of success')
            [CompletionResult]::new('--values', '--values', [CompletionResultType]::ParameterName, 'For discrete, empirical and sequence: numbers with commas between')
            [CompletionResult]::new('--weights', '--weights', [CompletionResultType]::ParameterName, 'For discrete: a weight for each value')
            [CompletionResult]::new('--shift', '--shift', [CompletionResultType]::ParameterName, 'Added to every value')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print the sample''s statistics beside the distribution''s own')
            [CompletionResult]::new('--plot', '--plot', [CompletionResultType]::ParameterName, 'Draw a histogram')
            [CompletionResult]::new('--negative', '--negative', [CompletionResultType]::ParameterName, 'For normal: keep negative values')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;check' {
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'Apply one of the model''s scenarios')
            [CompletionResult]::new('--set', '--set', [CompletionResultType]::ParameterName, 'Change a param, or a path such as drill.servers; repeatable')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else csv]')
            [CompletionResult]::new('--dot', '--dot', [CompletionResultType]::ParameterName, 'Print the flow graph for Graphviz instead')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;sweep' {
            [CompletionResult]::new('--vary', '--vary', [CompletionResultType]::ParameterName, 'A setting and its values: a,b,c or a..b or a..b:step; repeat it for a grid')
            [CompletionResult]::new('--design', '--design', [CompletionResultType]::ParameterName, 'A table with a column for each setting and a row for each scenario')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'Run only these of the model''s scenarios, of which `base` is the model itself; repeatable')
            [CompletionResult]::new('--compare', '--compare', [CompletionResultType]::ParameterName, 'Print each scenario''s paired difference from the first, in this figure')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Any text, used as typed [default: the model''s]')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'The end of the run, warm-up included, such as 480 or 8h')
            [CompletionResult]::new('--warmup', '--warmup', [CompletionResultType]::ParameterName, 'When statistics begin; `auto` chooses from pilot runs')
            [CompletionResult]::new('--set', '--set', [CompletionResultType]::ParameterName, 'Change a param, or a path such as drill.servers; repeatable')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to use [default: all cores]')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'How many threads to use [default: all cores]')
            [CompletionResult]::new('--max-entities', '--max-entities', [CompletionResultType]::ParameterName, 'Stop a run in which more entities than this are alive at once')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'How many independent runs to make [default: the model''s, or 1]')
            [CompletionResult]::new('--replications', '--replications', [CompletionResultType]::ParameterName, 'How many independent runs to make [default: the model''s, or 1]')
            [CompletionResult]::new('--replication', '--replication', [CompletionResultType]::ParameterName, 'Run only this replication')
            [CompletionResult]::new('--precision', '--precision', [CompletionResultType]::ParameterName, 'Add replications until the interval is this tight: 2% of the mean, or a half-width such as 0.5')
            [CompletionResult]::new('--on', '--on', [CompletionResultType]::ParameterName, 'The figure that must be that precise; repeatable [default: system.time_mean]')
            [CompletionResult]::new('--max-replications', '--max-replications', [CompletionResultType]::ParameterName, 'The most replications that --precision makes')
            [CompletionResult]::new('--batches', '--batches', [CompletionResultType]::ParameterName, 'Get intervals from one long run, cut into this many batches')
            [CompletionResult]::new('--confidence', '--confidence', [CompletionResultType]::ParameterName, 'The level of the intervals')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else csv]')
            [CompletionResult]::new('--per-replication', '--per-replication', [CompletionResultType]::ParameterName, 'Write each replication''s figures as CSV')
            [CompletionResult]::new('--series', '--series', [CompletionResultType]::ParameterName, 'Write queues, work in progress, utilization, waits and throughput by period as CSV')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Write a report as one HTML page, or the statistics as xlsx')
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Keep all results in a folder; an interrupted study goes on from there')
            [CompletionResult]::new('--log', '--log', [CompletionResultType]::ParameterName, 'Write the whole progress log of the first replication')
            [CompletionResult]::new('--trace', '--trace', [CompletionResultType]::ParameterName, 'Write a CSV row for each event')
            [CompletionResult]::new('--entities', '--entities', [CompletionResultType]::ParameterName, 'Write a CSV row for each entity, unfinished ones too')
            [CompletionResult]::new('--levels', '--levels', [CompletionResultType]::ParameterName, 'Write the share of time at each occupancy as CSV')
            [CompletionResult]::new('--every', '--every', [CompletionResultType]::ParameterName, 'The length of the periods of --series [default: a hundredth of the run]')
            [CompletionResult]::new('--shard', '--shard', [CompletionResultType]::ParameterName, 'Do the I-th of N parts of the study, for `flowsim merge` to join')
            [CompletionResult]::new('--slurm', '--slurm', [CompletionResultType]::ParameterName, 'Submit N parts to Slurm as a job array, and then the merge')
            [CompletionResult]::new('--dates', '--dates', [CompletionResultType]::ParameterName, 'The order in dates such as 03/04/2026')
            [CompletionResult]::new('--decimal', '--decimal', [CompletionResultType]::ParameterName, 'The decimal mark in numbers such as 1,234')
            [CompletionResult]::new('--colons', '--colons', [CompletionResultType]::ParameterName, 'The meaning of cells such as 12:30')
            [CompletionResult]::new('--epoch', '--epoch', [CompletionResultType]::ParameterName, 'What times that are plain numbers count from, if they stand for dates')
            [CompletionResult]::new('--separator', '--separator', [CompletionResultType]::ParameterName, 'What separates cells: comma, semicolon, tab, pipe, space, or any one character')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'The row that holds the column names, or `none`')
            [CompletionResult]::new('--sheet', '--sheet', [CompletionResultType]::ParameterName, 'A workbook''s sheet, by name or number')
            [CompletionResult]::new('--encoding', '--encoding', [CompletionResultType]::ParameterName, 'The encoding of text that is not UTF-8, such as windows-1252')
            [CompletionResult]::new('--fill', '--fill', [CompletionResultType]::ParameterName, 'A column whose empty cells stand for the value above, or `none`; repeatable')
            [CompletionResult]::new('--ignore', '--ignore', [CompletionResultType]::ParameterName, 'A column to leave out; repeatable')
            [CompletionResult]::new('--rename', '--rename', [CompletionResultType]::ParameterName, 'A new name for a column; repeatable')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no progress log and no progress bar')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no progress log and no progress bar')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'On a terminal, list every figure in place of the summary')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print the summary, even into a pipe or a file')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Replace a different study in the --out folder')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;optimize' {
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'Any text, used as typed [default: the model''s]')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'The end of the run, warm-up included, such as 480 or 8h')
            [CompletionResult]::new('--warmup', '--warmup', [CompletionResultType]::ParameterName, 'When statistics begin; `auto` chooses from pilot runs')
            [CompletionResult]::new('--set', '--set', [CompletionResultType]::ParameterName, 'Change a param, or a path such as drill.servers; repeatable')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'Start from one of the model''s scenarios')
            [CompletionResult]::new('--vary', '--vary', [CompletionResultType]::ParameterName, 'A setting and its values: a,b,c or a..b or a..b:step; repeatable')
            [CompletionResult]::new('--minimize', '--minimize', [CompletionResultType]::ParameterName, 'An expression of settings, params and statistics, to make small')
            [CompletionResult]::new('--maximize', '--maximize', [CompletionResultType]::ParameterName, 'An expression of settings, params and statistics, to make large')
            [CompletionResult]::new('--require', '--require', [CompletionResultType]::ParameterName, 'A comparison that must hold on average; repeatable')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'The replications that every contender gets')
            [CompletionResult]::new('--replications', '--replications', [CompletionResultType]::ParameterName, 'The replications that every contender gets')
            [CompletionResult]::new('--max-replications', '--max-replications', [CompletionResultType]::ParameterName, 'The most replications for any one candidate')
            [CompletionResult]::new('--budget', '--budget', [CompletionResultType]::ParameterName, 'About how many replications the search may make in all')
            [CompletionResult]::new('--tolerance', '--tolerance', [CompletionResultType]::ParameterName, 'A difference in the objective that is too small to matter')
            [CompletionResult]::new('--confidence', '--confidence', [CompletionResultType]::ParameterName, 'The level of the intervals and of the selection')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'How many threads to use [default: all cores]')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'How many threads to use [default: all cores]')
            [CompletionResult]::new('--max-entities', '--max-entities', [CompletionResultType]::ParameterName, 'Stop a run in which more entities than this are alive at once')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else csv]')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Write a report as one HTML page')
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Keep the runs and the result in a folder; an interrupted search goes on from there')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Show no progress log and no progress bar')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Show no progress log and no progress bar')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Replace a different study in the --out folder')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;merge' {
            [CompletionResult]::new('--compare', '--compare', [CompletionResultType]::ParameterName, 'Print each scenario''s paired difference from the first, in this figure')
            [CompletionResult]::new('--confidence', '--confidence', [CompletionResultType]::ParameterName, 'The level of the intervals [default: the study''s]')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else csv]')
            [CompletionResult]::new('--per-replication', '--per-replication', [CompletionResultType]::ParameterName, 'Write each replication''s figures as CSV')
            [CompletionResult]::new('--series', '--series', [CompletionResultType]::ParameterName, 'Write queues, work in progress, utilization, waits and throughput by period as CSV')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Write a report as one HTML page, or the statistics as xlsx')
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Keep all results in a folder; an interrupted study goes on from there')
            [CompletionResult]::new('--full', '--full', [CompletionResultType]::ParameterName, 'On a terminal, list every figure in place of the summary')
            [CompletionResult]::new('--summary', '--summary', [CompletionResultType]::ParameterName, 'Print the summary, even into a pipe or a file')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Replace a different study in the --out folder')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;fit' {
            [CompletionResult]::new('--column', '--column', [CompletionResultType]::ParameterName, 'The column of values, by name or number; needless if there is only one')
            [CompletionResult]::new('--start', '--start', [CompletionResultType]::ParameterName, 'Fit the time from this column to --end')
            [CompletionResult]::new('--end', '--end', [CompletionResultType]::ParameterName, 'Fit the time from --start to this column')
            [CompletionResult]::new('--time', '--time', [CompletionResultType]::ParameterName, 'The column that says when each row happened, for --lifecycle or --gaps')
            [CompletionResult]::new('--case', '--case', [CompletionResultType]::ParameterName, 'The column that a start and its end have in common, or several with commas between')
            [CompletionResult]::new('--lifecycle', '--lifecycle', [CompletionResultType]::ParameterName, 'Fit the time from a row that says `start` in this column to the case''s that says `end`')
            [CompletionResult]::new('--states', '--states', [CompletionResultType]::ParameterName, 'The words for a start and for an end in --lifecycle, if they are not the usual ones')
            [CompletionResult]::new('--open', '--open', [CompletionResultType]::ParameterName, 'Count only these hours, such as ''Mon-Fri 08:00-16:00''; repeatable')
            [CompletionResult]::new('--closed', '--closed', [CompletionResultType]::ParameterName, 'Leave out these hours too, such as a break at 12:00-12:30; repeatable')
            [CompletionResult]::new('--unit', '--unit', [CompletionResultType]::ParameterName, 'The model''s time unit (s, min, h or d), in which to give durations as plain numbers')
            [CompletionResult]::new('--resamples', '--resamples', [CompletionResultType]::ParameterName, 'How many resamples each p-value rests on')
            [CompletionResult]::new('--seed', '--seed', [CompletionResultType]::ParameterName, 'The seed of the resamples')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Write a report with histograms and Q-Q plots as one HTML page, or the results as xlsx')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else csv]')
            [CompletionResult]::new('--where', '--where', [CompletionResultType]::ParameterName, 'Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE; repeatable')
            [CompletionResult]::new('--by', '--by', [CompletionResultType]::ParameterName, 'Give a result for each value in this column, or for each combination in several')
            [CompletionResult]::new('--date', '--date', [CompletionResultType]::ParameterName, 'The column of dates, where the times have only the time of day; for --start and --end, two')
            [CompletionResult]::new('--dates', '--dates', [CompletionResultType]::ParameterName, 'The order in dates such as 03/04/2026')
            [CompletionResult]::new('--decimal', '--decimal', [CompletionResultType]::ParameterName, 'The decimal mark in numbers such as 1,234')
            [CompletionResult]::new('--colons', '--colons', [CompletionResultType]::ParameterName, 'The meaning of cells such as 12:30')
            [CompletionResult]::new('--epoch', '--epoch', [CompletionResultType]::ParameterName, 'What times that are plain numbers count from, if they stand for dates')
            [CompletionResult]::new('--separator', '--separator', [CompletionResultType]::ParameterName, 'What separates cells: comma, semicolon, tab, pipe, space, or any one character')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'The row that holds the column names, or `none`')
            [CompletionResult]::new('--sheet', '--sheet', [CompletionResultType]::ParameterName, 'A workbook''s sheet, by name or number')
            [CompletionResult]::new('--encoding', '--encoding', [CompletionResultType]::ParameterName, 'The encoding of text that is not UTF-8, such as windows-1252')
            [CompletionResult]::new('--fill', '--fill', [CompletionResultType]::ParameterName, 'A column whose empty cells stand for the value above, or `none`; repeatable')
            [CompletionResult]::new('--ignore', '--ignore', [CompletionResultType]::ParameterName, 'A column to leave out; repeatable')
            [CompletionResult]::new('--rename', '--rename', [CompletionResultType]::ParameterName, 'A new name for a column; repeatable')
            [CompletionResult]::new('--gaps', '--gaps', [CompletionResultType]::ParameterName, 'Fit the time from each row to the next, or from each end to the next start')
            [CompletionResult]::new('--plot', '--plot', [CompletionResultType]::ParameterName, 'Draw the best fit on standard error, where the results are CSV or JSON')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;arrivals' {
            [CompletionResult]::new('--time', '--time', [CompletionResultType]::ParameterName, 'The column of times, by name or number; needless if there is only one')
            [CompletionResult]::new('--column', '--column', [CompletionResultType]::ParameterName, 'The column of times, by name or number; needless if there is only one')
            [CompletionResult]::new('--count', '--count', [CompletionResultType]::ParameterName, 'The column of counts, each for the period that starts at its row''s time; or `none`')
            [CompletionResult]::new('--block', '--block', [CompletionResultType]::ParameterName, 'How long each rate lasts [default: 1h]')
            [CompletionResult]::new('--cycle', '--cycle', [CompletionResultType]::ParameterName, 'How soon the pattern repeats, such as 7d, or `none` [default: 1d]')
            [CompletionResult]::new('--period', '--period', [CompletionResultType]::ParameterName, 'The time that each count covers [default: the step between rows]')
            [CompletionResult]::new('--unit', '--unit', [CompletionResultType]::ParameterName, 'The unit of times that are plain numbers: s, min, h or d')
            [CompletionResult]::new('--empty-days', '--empty-days', [CompletionResultType]::ParameterName, 'What a day with no timestamps means')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'How to print results [default: table on a terminal, else toml]')
            [CompletionResult]::new('--where', '--where', [CompletionResultType]::ParameterName, 'Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE; repeatable')
            [CompletionResult]::new('--by', '--by', [CompletionResultType]::ParameterName, 'Give a result for each value in this column, or for each combination in several')
            [CompletionResult]::new('--date', '--date', [CompletionResultType]::ParameterName, 'The column of dates, where the times have only the time of day; for --start and --end, two')
            [CompletionResult]::new('--dates', '--dates', [CompletionResultType]::ParameterName, 'The order in dates such as 03/04/2026')
            [CompletionResult]::new('--decimal', '--decimal', [CompletionResultType]::ParameterName, 'The decimal mark in numbers such as 1,234')
            [CompletionResult]::new('--colons', '--colons', [CompletionResultType]::ParameterName, 'The meaning of cells such as 12:30')
            [CompletionResult]::new('--epoch', '--epoch', [CompletionResultType]::ParameterName, 'What times that are plain numbers count from, if they stand for dates')
            [CompletionResult]::new('--separator', '--separator', [CompletionResultType]::ParameterName, 'What separates cells: comma, semicolon, tab, pipe, space, or any one character')
            [CompletionResult]::new('--header', '--header', [CompletionResultType]::ParameterName, 'The row that holds the column names, or `none`')
            [CompletionResult]::new('--sheet', '--sheet', [CompletionResultType]::ParameterName, 'A workbook''s sheet, by name or number')
            [CompletionResult]::new('--encoding', '--encoding', [CompletionResultType]::ParameterName, 'The encoding of text that is not UTF-8, such as windows-1252')
            [CompletionResult]::new('--fill', '--fill', [CompletionResultType]::ParameterName, 'A column whose empty cells stand for the value above, or `none`; repeatable')
            [CompletionResult]::new('--ignore', '--ignore', [CompletionResultType]::ParameterName, 'A column to leave out; repeatable')
            [CompletionResult]::new('--rename', '--rename', [CompletionResultType]::ParameterName, 'A new name for a column; repeatable')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'flowsim;new' {
            [CompletionResult]::new('--list', '--list', [CompletionResultType]::ParameterName, 'Name the examples')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;schema' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;completions' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;man' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'flowsim;help' {
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Simulate a model, and print its statistics')
            [CompletionResult]::new('sample', 'sample', [CompletionResultType]::ParameterValue, 'Draw values from a distribution, one a line')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Validate a model, say what it does, and estimate its loads without running it')
            [CompletionResult]::new('sweep', 'sweep', [CompletionResultType]::ParameterValue, 'Run scenarios or a grid of settings, and compare them')
            [CompletionResult]::new('optimize', 'optimize', [CompletionResultType]::ParameterValue, 'Search for the best settings that meet some requirements; the winner is the first row')
            [CompletionResult]::new('merge', 'merge', [CompletionResultType]::ParameterValue, 'Join the shards of a study, and print its statistics')
            [CompletionResult]::new('fit', 'fit', [CompletionResultType]::ParameterValue, 'Fit distributions to measured times, and print a value to paste into a model')
            [CompletionResult]::new('arrivals', 'arrivals', [CompletionResultType]::ParameterValue, 'Turn timestamps or counts into a schedule to paste into a model')
            [CompletionResult]::new('new', 'new', [CompletionResultType]::ParameterValue, 'Print a model to start from')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print a JSON Schema of the model file, for editors')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a script that completes flowsim''s commands in a shell')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the manual page, with every command in it')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'flowsim;help;run' {
            break
        }
        'flowsim;help;sample' {
            break
        }
        'flowsim;help;check' {
            break
        }
        'flowsim;help;sweep' {
            break
        }
        'flowsim;help;optimize' {
            break
        }
        'flowsim;help;merge' {
            break
        }
        'flowsim;help;fit' {
            break
        }
        'flowsim;help;arrivals' {
            break
        }
        'flowsim;help;new' {
            break
        }
        'flowsim;help;schema' {
            break
        }
        'flowsim;help;completions' {
            break
        }
        'flowsim;help;man' {
            break
        }
        'flowsim;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
