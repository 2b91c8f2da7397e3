# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/platform/cluster/endings.ts
line: 36
title: 'buttons: a run can be cancelled and then deleted in the list'
sourceHash: e358b475585bb51a14806a20afd3e868cb1e17bcdc81fc2aadd54c67d5d2f836

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The run's resource after each button, and the list after the cancel.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A Cancel or Delete button whose request is refused, or changes nothing.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It seeds a stack under a name of its own, and the cluster fixture deletes all that it made.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: Both actions wait for their effect on the resource, and fail without it.
