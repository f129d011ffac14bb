LIMIT = 5


class Loan:
    def is_overdue(self, today):
        return today > self.due
