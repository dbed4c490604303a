"""Ask models, keep every reply, and derive the scores.

Read `contract` first, for what a model and a task are, and then `benchmark`, which takes a run through:

1. What to ask     `options` (the command), `plan` (what is missing), `changes` (what is refused),
                   `growth` (how the command extends an earlier run), `digests`, `registry`
2. Asking          `loop` (workers and retries), `judging`, `cost`, `interruption`
3. The record      `folder` (names and the lock), `journal` (the replies), `config` (run_config.json)
4. What follows    `stored` (a folder, scored), `derived` (its other files), `shortfall` (what it lacks)

The other commands: `estimate` (run --dry-run), `check` (models --check), `pilot`, and `score_files` with
`rescoring` (score, compare). `models/names` turns a name into a backend, and `tasks/table` into a task.
"""
