# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/gates/verdicts.test.ts
line: 126
title: freshness > counts one re-run and no second
sourceHash: eca948ab57808df6190b55c345d40586e1bef58a9f25b827299be540cfe02665

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The problems of the freshness gate after one failed try, and after two.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Letting any number of re-runs turn a red lane green.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works on values in memory, so there is nothing to clean up.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
