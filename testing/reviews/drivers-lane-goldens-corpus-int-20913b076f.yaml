# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/lane/goldens/corpus.int.test.ts
line: 19
title: a corpus stands only if it is as it was captured, at or before the cut-off
sourceHash: 03dbe3f002dc60bf63f87b31982df8054c121a082ba4c057a5eea6f53afb4381

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The verdict on sixteen combinations of corpus, cut-off and clone, with real git.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Accepting a golden from after the cut-off, or rejecting a shallow clone as a usage error when it should be blocked.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works in temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
