# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/report/terminal.test.ts
line: 28
title: a test gets a line for each stage, where checks that ran side by side count once
sourceHash: 20997a768f6276e896de9201b8b129dc6a3508d4c296d8aa8cbd1cda3036ef7b

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exact progress lines for a made-up log.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Adding up the times of overlapping checks, or printing more than a failure's first line.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It writes to a screen in memory.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
