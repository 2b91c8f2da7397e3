# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/audit/review/print.int.test.ts
line: 10
title: the commands draw a sample, report on it, and gate only on request
sourceHash: 59136e6c284975a532ee2f685ead4de021743f07599fb7130fa857e3ee20a11d

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The JSON, tables and exit codes of both commands, before and after the forms are filled in.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A review that fails with no policy, or passes under --strict while forms are blank.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It runs the built command with its own HOME and temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
